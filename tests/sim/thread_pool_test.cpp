#include <gmock/gmock.h>

#include <ackcheck/sim/thread_pool.hpp>
#include <set>

namespace ackcheck::test {
namespace {

TEST(ThreadPool, EachMemberDoesEachJobOnceOnAThreadOfItsOwn) {
  ThreadPool pool(4);
  std::vector<unsigned> jobs(4);
  std::vector<std::thread::id> threads(4);
  for (unsigned round = 1; round <= 100; ++round) {
    pool.run([&](unsigned member) {
      ++jobs[member];
      threads[member] = std::this_thread::get_id();
    });
    ASSERT_THAT(jobs, testing::Each(round));
  }
  EXPECT_EQ(threads[0], std::this_thread::get_id());
  EXPECT_EQ(std::set(threads.begin(), threads.end()).size(), 4);
}

TEST(ThreadPool, PassesOnWhatAMemberThrowsAndGoesOnWorking) {
  ThreadPool pool(3);
  std::atomic<unsigned> finished = 0;
  const auto job = [&](unsigned member) {
    if (member == 2) throw std::range_error("two");
    ++finished;
  };
  EXPECT_THROW(pool.run(job), std::range_error);
  EXPECT_EQ(finished, 2);
  pool.run([&](unsigned /*member*/) { ++finished; });
  EXPECT_EQ(finished, 5);
}

}  // namespace
}  // namespace ackcheck::test
