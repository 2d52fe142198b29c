// What the settings of a design come to, once defaults and the broker's quirks are applied.
#pragma once

#include <ackcheck/model/design.hpp>

namespace ackcheck {

bool is_durable(const Queue& queue);
Overflow overflow_of(const Queue& queue);
std::optional<std::int64_t> delivery_limit_of(const Queue& queue, BrokerVersion version);
// Whether the queue keeps a dead letter until its target has confirmed it.
bool holds_dead_letters(const Queue& queue);
// On how many nodes a classic queue lives, its leader included.
unsigned replicas_of(const Queue& queue, const Broker& broker);
QueueSettings settings_of(Queue queue, const Broker& broker);
// Whether messages only wait here until their TTL sends them on.
bool is_delay_queue(const Queue& queue, bool has_consumer);
GuaranteeSet guarantees_of(const Queue& queue, const Check& check);

HandlerSteps handler_of(const Consumer& consumer);
HandlerSteps on_exhausted_of(const Consumer& consumer);
// The handler, then each list of failure steps that the consumer can use.
std::vector<HandlerSteps> step_lists_of(const Consumer& consumer);
bool has_step(const HandlerSteps& steps, StepKind kind);
// It passes messages on and has no effect of its own.
bool is_pure_relay(const Consumer& consumer);

// The sets of headers of which a message takes one. There is at least one.
std::vector<HeaderTable> header_sets_of(const Producer& producer);
// How many messages may be unconfirmed at once.
unsigned window_of(const Producer& producer);

// Otherwise a check sends as many messages as it takes to reach a limit that they pile up against.
bool gives_messages(const Check& check);
void give_messages(Check& check, unsigned messages);

// The faults to inject: those asked for, less those accepted.
Faults faults_of(const Check& check);
// What the design or any of its queues asks for.
GuaranteeSet guarantees_of(const Design& design);

}  // namespace ackcheck
