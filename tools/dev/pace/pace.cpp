// Holds the timed model to a real broker (docs/timing.md). It times five ways to publish on a
// throwaway RabbitMQ, feeds the model what it measured, and compares the ratios between them.
#include <amqp_tcp_socket.h>
#include <fmt/format.h>

#include <ackcheck/review/review.hpp>
#include <algorithm>
#include <set>

#include "declare.hpp"

namespace ackcheck::conformance {
namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int kRounds = 5;
constexpr Milliseconds kSample{400};
constexpr double kMostError = 2;
constexpr std::size_t kNoConfirms = 0;  // In kPublishModes.
constexpr std::size_t kSingle = 2;

// A client that does nothing but publish, and sleeps while it waits.
class Publisher {
 public:
  Publisher(const Endpoint& endpoint, const PublishMode& mode) : mode_(mode) {
    amqp_socket_open(amqp_tcp_socket_new(state_.get()), "127.0.0.1", endpoint.port);
    amqp_login(state_.get(), "/", 0, AMQP_DEFAULT_FRAME_SIZE, 0, AMQP_SASL_METHOD_PLAIN, kUser,
               endpoint.password.c_str());
    if (amqp_channel_open(state_.get(), 1) == nullptr) throw StagingError("cannot connect");
    if (mode.confirm == Confirm::Transaction) {
      amqp_tx_select(state_.get(), 1);
    } else if (mode.confirm != Confirm::None) {
      amqp_confirm_select(state_.get(), 1);
    }
  }

  // Milliseconds for each message, until the queue has the last.
  double pace(const std::string& queue) {
    const Clock::time_point start = Clock::now();
    const std::size_t window = mode_.window.value_or(1);
    // Without confirms nothing holds the client back, so it sends a fixed number.
    while (mode_.confirm == Confirm::None ? sent_ < 20'000 : Clock::now() - start < kSample) {
      publish(queue);
      if (mode_.confirm == Confirm::Transaction) amqp_tx_commit(state_.get(), 1);
      if (open_.size() >= window) await(mode_.confirm == Confirm::Async ? window - 1 : 0);
    }
    await(0);
    while (length_of(queue) < sent_) continue;
    const double time = Milliseconds(Clock::now() - start).count();
    amqp_queue_delete(state_.get(), 1, bytes_of(queue), 0, 0);
    return time / static_cast<double>(sent_);
  }

  double round_trip() {
    constexpr int kTimes = 500;
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < kTimes; ++i) amqp_basic_qos(state_.get(), 1, 0, 0, 0);
    return Milliseconds(Clock::now() - start).count() / kTimes;
  }

 private:
  void publish(const std::string& queue) {
    static const std::string body(100, 'x');
    const amqp_basic_properties_t properties{._flags = AMQP_BASIC_DELIVERY_MODE_FLAG,
                                             .delivery_mode = AMQP_DELIVERY_PERSISTENT};
    if (amqp_basic_publish(state_.get(), 1, amqp_empty_bytes, bytes_of(queue), 1, 0, &properties,
                           bytes_of(body)) != AMQP_STATUS_OK) {
      throw StagingError("a publish failed");
    }
    ++sent_;
    if (mode_.confirm != Confirm::None && mode_.confirm != Confirm::Transaction)
      open_.insert(sent_);
  }

  void await(std::size_t most_open) {
    while (open_.size() > most_open) {
      amqp_method_t method{};
      if (amqp_simple_wait_method(state_.get(), 1, AMQP_BASIC_ACK_METHOD, &method) !=
          AMQP_STATUS_OK) {
        throw StagingError("the broker did not confirm");
      }
      const auto& ack = *static_cast<const amqp_basic_ack_t*>(method.decoded);
      open_.erase(ack.multiple != 0 ? open_.begin() : open_.lower_bound(ack.delivery_tag),
                  open_.upper_bound(ack.delivery_tag));
      amqp_maybe_release_buffers(state_.get());
    }
  }

  std::uint64_t length_of(const std::string& queue) {
    const auto* reply =
        amqp_queue_declare(state_.get(), 1, bytes_of(queue), 1, 0, 0, 0, amqp_empty_table);
    if (reply == nullptr) throw StagingError("the queue is gone");
    return reply->message_count;
  }

  std::unique_ptr<amqp_connection_state_t_, decltype(&amqp_destroy_connection)> state_{
      amqp_new_connection(), amqp_destroy_connection};
  PublishMode mode_;
  std::uint64_t sent_ = 0;
  std::set<std::uint64_t> open_;
};

using Paces = std::array<double, kPublishModes.size()>;

// The median of a few rounds, each of which tries every mode.
Paces measure(const Cluster& cluster, QueueType type) {
  const Queue queue{.name = "pace", .type = type, .durable = true};
  Connection admin(cluster.endpoint(1), Connection::Path::Direct);
  std::array<std::vector<double>, kPublishModes.size()> samples;
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t mode = 0; mode < samples.size(); ++mode) {
      declare_queue(admin, {}, queue, {});
      samples.at(mode).push_back(
          Publisher(cluster.endpoint(1), kPublishModes.at(mode)).pace(queue.name));
    }
  }
  Paces paces{};
  std::ranges::transform(samples, paces.begin(), [](std::vector<double>& times) {
    std::ranges::sort(times);
    return times.at(kRounds / 2);
  });
  return paces;
}

int compare_with(const std::optional<std::filesystem::path>& broker) {
  const Cluster cluster(find_installation(broker), {});
  const std::array real = {measure(cluster, QueueType::Classic),
                           measure(cluster, QueueType::Quorum)};
  Timing timing{
      .round_trip = Publisher(cluster.endpoint(1), kPublishModes[kNoConfirms]).round_trip(),
      .classic_message = real[0][kNoConfirms],
      .quorum_message = real[1][kNoConfirms]};
  timing.disk_write = std::max(0.0, real[0][kSingle] - timing.round_trip - timing.classic_message);
  timing.disk_sync = std::max(0.0, real[1][kSingle] - timing.round_trip - timing.quorum_message);
  fmt::print(
      "RabbitMQ {}\ntiming: {{round-trip: {:.2g}, classic-message: {:.2g}, quorum-message: {:.2g}, "
      "disk-write: {:.2g}, disk-sync: {:.2g}}}\n\n"
      "| Queue | Publishing | Real, a second | Model | Model / real |\n|---|---|---|---|---|\n",
      cluster.version(), timing.round_trip, timing.classic_message, timing.quorum_message,
      timing.disk_write, timing.disk_sync);
  const std::vector<CostPoint> points = cost_of({.timing = timing}).points;
  double worst = 1;
  for (std::size_t type = 0; type < real.size(); ++type) {
    Paces errors{};
    for (std::size_t mode = 0; mode < errors.size(); ++mode) {
      const CostPoint& point = points.at((type * errors.size()) + mode);
      const double rate = 1000 / real.at(type).at(mode);
      errors.at(mode) = point.throughput / rate;
      fmt::print("| {} | {} | {} | {} | {:.2f} |\n", name_of(point.queue), point.mode,
                 roughly(rate), roughly(point.throughput), errors.at(mode));
    }
    worst = std::max(worst, std::ranges::max(errors) / std::ranges::min(errors));
  }
  fmt::print("\nThe ratio between any two modes is within {:.2f}x of the broker's.\n", worst);
  return worst <= kMostError ? 0 : 1;
}

}  // namespace
}  // namespace ackcheck::conformance

// The one optional argument is where RabbitMQ is installed.
int main(int argc, char** argv) try {
  return ackcheck::conformance::compare_with(argc > 1 ? std::optional(argv[1]) : std::nullopt);
} catch (const std::exception& error) {
  fmt::print(stderr, "ackcheck-pace: {}\n", error.what());
  return 2;
}
