#include "spring_clients.hpp"

#include <fmt/format.h>

#include <ackcheck/model/formats/settings.hpp>
#include <algorithm>

namespace ackcheck::spring {
namespace {

void describe_confirms(Settings& settings, Clients& clients) {
  std::string key = "publisher-confirm-type";
  std::string type =
      settings.choice(key, {"none", "simple", "correlated"}, "none").value_or("none");
  if (!settings.has(key) && settings.flag("publisher-confirms", false).value_or(false)) {
    key = "publisher-confirms";
    type = "correlated";
  }
  auto& comments = clients.producer_comments;
  if (type == "none") {
    comments["confirm"] = "Confirms are off, by " + settings.cite(key) +
                          ". If the code calls setChannelTransacted(true), write transaction.";
    return;
  }
  clients.producer.confirm = Confirm::Async;
  clients.producer.ignores = {Outcome::Nack, Outcome::Disconnect};
  comments["confirm"] =
      "Confirms are on, by " + settings.cite(key) + ", but a plain send never waits.";
  comments["ignores"] =
      type == "simple"
          ? "Look for waitForConfirms inside RabbitTemplate.invoke. If every send has it and acts "
            "on a failure, write confirm: batch and ignores: []."
          : "Look for a ConfirmCallback, or a CorrelationData whose future is read. If the code "
            "acts on a nack, write []; a closed channel arrives there as a nack too.";
}

void describe_producer(Settings& settings, Clients& clients) {
  describe_confirms(settings, clients);
  auto& comments = clients.producer_comments;
  clients.producer.persistent = true;
  comments["persistent"] =
      "Spring's default. If the code sets MessageDeliveryMode.NON_PERSISTENT, write false.";

  const bool returns = settings.flag("publisher-returns", false).value_or(false);
  const std::optional<bool> mandatory = settings.flag("template.mandatory", false);
  const std::string cited = settings.cite(mandatory ? "template.mandatory" : "publisher-returns");
  if (!mandatory.value_or(returns)) {
    comments["mandatory"] = "Off, by " + cited + ".";
  } else {
    comments["mandatory"] =
        "Allowed by " + cited +
        ", but the flag is only sent if the code sets a ReturnsCallback or passes a "
        "CorrelationData. If it does, and acts on a return, write true." +
        (returns ? "" : " The callback also needs publisher-returns or correlated confirms.");
  }
  const bool retries = settings.flag("template.retry.enabled", false).value_or(false);
  comments["retries"] =
      (retries ? settings.cite("template.retry.enabled") +
                     " repeats only a send that throws, which a nack or a lost frame does not. "
               : "") +
      "If the code sends a failed message again, write how often.";

  const auto exchange = settings.text("template.exchange");
  const auto routing_key = settings.text("template.routing-key");
  clients.has_address = exchange || routing_key;
  clients.producer.exchange = exchange.value_or("");
  clients.producer.keys = {routing_key.value_or("")};
}

void describe_capacity(Settings& settings, const std::string& block, Clients& clients) {
  Consumer& consumer = clients.consumer;
  auto& comments = clients.consumer_comments;
  for (const char* name : {"concurrency", "max-concurrency", "consumers-per-queue"}) {
    const unsigned count = settings.number(block + name, 2).value_or(1);
    if (count <= consumer.instances) continue;
    consumer.instances = std::min(count, formats::kMaxInstances);
    comments["instances"] =
        "From " + settings.cite(block + name) + ". Two show most races, and are checked faster.";
  }
  comments.emplace(
      "instances",
      "If the application runs more than once, or @RabbitListener sets concurrency, write 2.");
  if (consumer.ack == AckMode::Auto) return;

  consumer.prefetch =
      settings.number(block + "prefetch", 0).value_or(settings.boot_is_before(200) ? 1 : 250);
  comments["prefetch"] = "From " + settings.cite(block + "prefetch") + ".";
  const std::string batch_key =
      block + (settings.has(block + "batch-size") ? "batch-size" : "transaction-size");
  const unsigned batch = settings.number(batch_key, 2).value_or(1);
  if (batch < 2) return;
  consumer.prefetch = std::max(consumer.prefetch, batch);
  comments["prefetch"] = "At least " + settings.cite(batch_key) + ".";
  if (consumer.handler) return;
  consumer.handler = {{StepKind::Process}, {StepKind::AckMultiple}};
  comments["handler"] =
      "One ack covers a batch. A failure also rejects the batch's earlier messages, which the "
      "model does not show.";
}

void describe_retry(Settings& settings, const std::string& block, const std::string& mode,
                    Clients& clients) {
  Consumer& consumer = clients.consumer;
  auto& comments = clients.consumer_comments;
  const bool in_place = settings.flag(block + "retry.stateless", true).value_or(true);
  if (in_place) {
    consumer.on_failure = {{StepKind::Retry}};
  } else if (mode == "auto") {
    consumer.on_failure = {{StepKind::Requeue}};
  }
  comments["on-failure"] =
      fmt::format("Listener retry is on, by {}, and {}.", settings.cite(block + "retry.enabled"),
                  in_place ? "stays in the process" : "stateful");
  const bool counts_retries =
      settings.has(block + "retry.max-retries") || settings.boot_is_from(400);
  const std::string key = block + (counts_retries ? "retry.max-retries" : "retry.max-attempts");
  consumer.max_attempts =
      std::max(1U, settings.number(key, 1).value_or(3) + (counts_retries ? 1 : 0));
  comments["max-attempts"] =
      (counts_retries ? "One more than " : "From ") + settings.cite(key) + ".";
  // A key that may be bound gets no credit, but is not taken for harmless either.
  if (const auto fewer = settings.doubtful_number(block + "retry.max-attempts", 1);
      fewer && fewer < consumer.max_attempts) {
    consumer.max_attempts = std::max(1U, *fewer);
    comments["max-attempts"] = "At its worst: before Boot 4, retry.max-attempts applies.";
  }
  consumer.on_exhausted.emplace();
  if (mode == "auto") consumer.on_exhausted->push_back({StepKind::Reject});
  comments["on-exhausted"] =
      std::string(
          mode == "auto"
              ? "After the last attempt Boot rejects, whatever default-requeue-rejected says. "
              : "In this mode nothing settles the message after the last attempt. ") +
      "Look for a MessageRecoverer bean: for a RepublishMessageRecoverer, write a publish step and "
      "then ack.";
}

void describe_consumer(Settings& settings, Clients& clients) {
  const std::string type =
      settings.choice("listener.type", {"simple", "direct", "stream"}, "simple").value_or("simple");
  const std::string block = type == "direct" ? "listener.direct." : "listener.simple.";
  settings.flag_unused(type == "direct" ? "listener.simple." : "listener.direct.",
                       "listener.type is " + type);
  const std::string mode =
      settings.choice(block + "acknowledge-mode", {"none", "auto", "manual"}, "none")
          .value_or("auto");
  const std::string cited = settings.cite(block + "acknowledge-mode");

  Consumer& consumer = clients.consumer;
  auto& comments = clients.consumer_comments;
  consumer.ack = mode == "none" ? AckMode::Auto : AckMode::Manual;
  if (mode == "none") {
    comments["ack"] = "NONE, by " + cited + ": the broker forgets a message as it sends it.";
  } else if (mode == "manual") {
    comments["ack"] = "MANUAL, by " + cited + ": the code acks.";
    consumer.handler = {{StepKind::Ack}, {StepKind::Process}};
    comments["handler"] =
        "Look for basicAck. If it comes after the work, write [process, ack]; with multiple=true, "
        "ack-multiple.";
    comments["on-failure"] =
        "Look for basicNack or basicReject in a catch block. Once the ack comes last, write "
        "[requeue] or [reject] to match.";
  } else {
    comments["ack"] =
        "AUTO, by " + cited + ": on the wire a manual ack, sent when the listener returns.";
    const bool requeues = settings.flag(block + "default-requeue-rejected", false).value_or(true);
    consumer.on_failure = {{requeues ? StepKind::Requeue : StepKind::Reject}};
    consumer.requeue_method = RequeueMethod::Nack;
    comments["on-failure"] =
        "From " + settings.cite(block + "default-requeue-rejected") +
        ". If the listener swallows exceptions, write [ack]. A message that cannot be converted is "
        "always rejected; to check that, write [reject].";
  }
  describe_capacity(settings, block, clients);
  if (settings.flag(block + "retry.enabled", true).value_or(false))
    describe_retry(settings, block, mode, clients);
  comments["deduplicate"] =
      "If the listener records message ids in the transaction that does its work, write atomic.";
  if (!settings.flag(block + "auto-startup", true).value_or(true)) {
    comments["queue"] = "By " + settings.cite(block + "auto-startup") +
                        " it only runs if code starts it. If none does, delete this consumer.";
  }
  if (type == "stream")
    comments["queue"] =
        "listener.type is stream, which the model lacks. This describes a simple container.";
}

}  // namespace

Clients clients_of(Settings& settings) {
  Clients clients;
  describe_producer(settings, clients);
  describe_consumer(settings, clients);
  return clients;
}

}  // namespace ackcheck::spring
