// A design, compiled for one guarantee: names are indexes and routes are tables, so that a step
// touches no string.
#pragma once

#include <ackcheck/model/reductions.hpp>
#include <ackcheck/model/run.hpp>
#include <algorithm>
#include <span>

namespace ackcheck {

// No queue is searched with more copies than this of each message. It is above the 21 deliveries
// that the default delivery limit allows.
inline constexpr Index kMostCopies = 24;

// A rising list that never changes. Each queue of a chain stands for the expectations of all after
// it, so only lists that share their storage keep a plan in step with its design.
class SharedIndexes {
 public:
  SharedIndexes() = default;
  explicit SharedIndexes(Indexes list)
      : storage_(std::make_shared<const Indexes>(std::move(list))), view_(*storage_) {}

  [[nodiscard]] const Index* begin() const { return view_.data(); }
  [[nodiscard]] const Index* end() const { return view_.data() + view_.size(); }
  [[nodiscard]] std::size_t size() const { return view_.size(); }
  [[nodiscard]] bool empty() const { return view_.empty(); }
  [[nodiscard]] SharedIndexes stretch(std::size_t first, std::size_t count) const {
    SharedIndexes part = *this;
    part.view_ = view_.subspan(first, count);
    return part;
  }
  friend bool operator==(const SharedIndexes& a, const SharedIndexes& b) {
    return std::ranges::equal(a.view_, b.view_);
  }

 private:
  std::shared_ptr<const Indexes> storage_;
  std::span<const Index> view_;
};

struct PlanOptions {
  Guarantee guarantee = Guarantee::NoSilentLoss;
  // Queues that only answer publishers. Nothing is owed to them, and they store nothing.
  std::vector<std::string> bystanders;
};

struct QueuePlan : QueueSettings {
  EnumSet<DropReason> may_drop;
  bool has_consumer = false;
  bool delays = false;   // It is a delay queue.
  bool watched = false;  // The guarantee applies to it.
  bool bystander = false;
  bool reached = false;   // Some copy can get here.
  bool fillable = false;  // Copies of the checked messages might reach its length limit.
  Indexes instances;
  Indexes exchanges;  // The declared ones that it is bound to.
  Index expectation = kNone;
  Index place = 0;

  // Messages stay here for good.
  [[nodiscard]] bool parks() const { return !has_consumer && !has_ttl; }
  friend bool operator==(const QueuePlan&, const QueuePlan&) = default;
};

struct ProducerPlan {
  Confirm confirm = Confirm::None;
  Index window = kUnlimited;
  Index retries = 0;
  EnumSet<Outcome> ignores;
  bool outbox = false;
  bool reconcile = false;
  bool stands_in = false;    // For the stage before, which answers for a publish that fails.
  Indexes routes;            // One for each key with each set of headers.
  Indexes wrong_key_routes;  // Likewise: the same expectations, under a key that does not pay them.
  Indexes keys;              // The indexes into those that a message may take.

  friend bool operator==(const ProducerPlan&, const ProducerPlan&) = default;
};

// One atomic step of a handler. Deduplication that is not atomic takes several.
struct Instruction {
  enum class Kind : std::uint8_t { Step, TestMarker, TestAndSetMarker, SetMarker, End, Code };

  Kind kind = Kind::End;
  StepKind step = StepKind::Process;
  bool handles_failure = false;
  Index publish = kNone;  // Into Form::published.
  Index if_marked = 0;    // Where to go on when a test finds the marker.

  [[nodiscard]] bool is(StepKind wanted) const { return kind == Kind::Step && step == wanted; }
  [[nodiscard]] bool settles() const {
    return is(StepKind::Ack) || is(StepKind::Requeue) || is(StepKind::Reject);
  }
  friend bool operator==(const Instruction&, const Instruction&) = default;
};

// A user's code that runs in place of a consumer's handler, and says step by step what comes next.
// Each run of it is a frame. Frames cannot be copied, so neither can a world that has them.
class HandlerCode {
 public:
  static constexpr Index kFirstFrame = 1U << 16U;  // Above any index into a program.

  virtual ~HandlerCode() = default;
  virtual Index start(Index instance, Index message, Index copy_kind, bool redelivered) = 0;
  // Kind::Code for a step that leaves the model alone, and for 0: code that has not started.
  [[nodiscard]] virtual const Instruction& awaited(Index frame) const = 0;
  // Runs on to the next step. Returns false if the code ends by failing.
  virtual bool resume(Index frame, bool step_failed) = 0;
  virtual void destroy(Index frame) = 0;
};

struct ConsumerPlan : ConsumerSettings {
  Index concurrency = 1;
  Index max_attempts = kUnlimited;
  Deduplicate deduplicate = Deduplicate::None;
  bool sends_stale_acks = false;
  bool requeue_counts = true;  // Towards the delivery limit.
  bool publishes = false;
  bool disturbs_nothing = false;  // No delivery disturbs another. Only reduce() sets it.
  // The handler starts at 0, and each list of failure steps where these say.
  std::vector<Instruction> program;
  Index on_failure = 0;
  Index on_redelivered_failure = 0;
  Index on_exhausted = 0;
  Index on_second_failure = 0;  // A requeue, then the end.
  Index marks = kNone;          // Its column in the table of markers and attempts.
  Index place = 0;
  HandlerCode* code = nullptr;  // Only a growable world heeds it.

  friend bool operator==(const ConsumerPlan&, const ConsumerPlan&) = default;
};

struct InstancePlan {
  Index consumer = 0;
  Index number = 1;
  Index publisher = kNone;

  friend bool operator==(const InstancePlan&, const InstancePlan&) = default;
};

// A connection that publishes. Those of the producers come first, under the producers' indexes.
struct PublisherPlan {
  Index instance = kNone;  // None for a producer's.

  friend bool operator==(const PublisherPlan&, const PublisherPlan&) = default;
};

// What a message can be owed to: a queue, or "someone" where it is sent to no queue at all.
struct ExpectedDeliveryPlan {
  Index queue = kNone;
  Index place = 0;  // The queue, or whoever sends to no queue.
  bool watched = false;
  bool needs_processing = false;  // For at-least-once.

  friend bool operator==(const ExpectedDeliveryPlan&, const ExpectedDeliveryPlan&) = default;
};

// The expected deliveries that a copy stands for, each an index into NamelessPlan::expectations.
struct ExpectedDeliveries {
  SharedIndexes all;
  SharedIndexes tracked;  // Those whose loss is looked for.

  friend bool operator==(const ExpectedDeliveries&, const ExpectedDeliveries&) = default;
};

// All that is fixed about a copy in a queue, whichever message it is a copy of.
struct CopyKind {
  Index queue = 0;
  Index label = 0;
  bool persistent = false;
  bool unread = false;  // It waits in an owed queue that nobody processes.
  ExpectedDeliveries expected;
  SharedIndexes meets;  // The expected deliveries that processing it fulfils.
  // The routes on which it can leave.
  Index rejected = kNone;
  Index died = kNone;  // Of any other cause.
  Indexes published;

  friend bool operator==(const CopyKind&, const CopyKind&) = default;
};

// All that is fixed about one way of publishing or dead-lettering a message.
struct Route : Routing {
  Index label = 0;
  Index place = 0;  // Of the sender.
  bool persistent = false;
  EnumSet<Outcome> ignores;
  ExpectedDeliveries expected;
  bool hands_over = false;  // To later stages: its targets only answer.

  friend bool operator==(const Route&, const Route&) = default;
};

// What applies to all the actors of a plan.
struct PlanSettings : BrokerSettings {
  Guarantee guarantee = Guarantee::NoSilentLoss;
  Index messages = 0;  // Per producer.
  Faults faults;
  Index max_faults = 0;
  bool watches_producers = false;
  bool reconciles = false;
  Reductions reductions;  // Only reduce() sets any.

  friend bool operator==(const PlanSettings&, const PlanSettings&) = default;
};

// Two designs with equal nameless plans behave alike, whatever their names. Any index in it is
// renumbered in reductions/excerpt.cpp.
struct NamelessPlan : PlanSettings {
  Index mark_columns = 0;
  std::vector<ExchangeSettings> exchanges;
  std::vector<QueuePlan> queues;
  std::vector<ProducerPlan> producers;
  std::vector<ConsumerPlan> consumers;
  std::vector<InstancePlan> instances;
  std::vector<PublisherPlan> publishers;
  std::vector<ExpectedDeliveryPlan> expectations;
  std::vector<CopyKind> copy_kinds;
  std::vector<Route> routes;

  [[nodiscard]] Index total_messages() const { return messages * producers.size(); }
  [[nodiscard]] bool uses(Reduction reduction) const { return reductions.contains(reduction); }
  // Whether some violations show only as a state with no way out.
  [[nodiscard]] bool needs_way_out() const {
    return guarantee == Guarantee::AtLeastOnce || guarantee == Guarantee::Progress ||
           (guarantee == Guarantee::NoSilentLoss && reconciles);
  }
  friend bool operator==(const NamelessPlan&, const NamelessPlan&) = default;
};

struct Label {
  std::string key;
  HeaderTable headers;

  friend bool operator==(const Label&, const Label&) = default;
  friend bool operator<(const Label& a, const Label& b) {
    return a.key != b.key ? a.key < b.key : a.headers < b.headers;
  }
};

struct Plan : NamelessPlan {
  std::vector<Actor> places;  // The producers, then the queues, then the consumers.
  std::vector<std::string> exchange_names;
  std::vector<Label> labels;
  std::vector<std::string> unknowns;  // What lies on a message's path and is not modelled.

  [[nodiscard]] Actor actor(Subject subject, Index index) const;
  [[nodiscard]] std::optional<Index> find(Subject subject, const Actor& wanted) const;
};

// The exact model. The design must be valid. Throws InputError if its copies can take too many
// copy kinds.
Plan compile(const Design& design, const PlanOptions& options = {});

}  // namespace ackcheck
