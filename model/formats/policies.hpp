// Which policy applies to a queue or an exchange, and what arguments and policies come to together.
#pragma once

#include <ackcheck/model/formats/definitions.hpp>

#include "pattern.hpp"

namespace ackcheck::formats {

struct Resolved {
  // By policy key, without the x- of an argument. Each value's source says where it came from.
  Node settings = Node::map();
  std::vector<std::string> hidden;       // As Queue::hidden_policies.
  std::shared_ptr<const Policy> policy;  // The user policy that applies.
  std::string tie;                       // Set if the broker could pick a policy that differs.
};

class Policies {
 public:
  Policies(const VirtualHost& vhost, BrokerVersion version);

  // `type` is that of the queue, or unset for an exchange.
  [[nodiscard]] Resolved resolve(const std::string& name, std::optional<QueueType> type,
                                 const Node& arguments) const;

 private:
  struct Rule {
    std::string title;
    Pattern pattern;
    std::int64_t priority = 0;
    std::size_t apply_to = 0;
    Node definition;
    std::shared_ptr<const Policy> plain;
  };
  using Ranked = std::vector<Rule>;  // Highest priority first.

  [[nodiscard]] Ranked rank(const VirtualHost& vhost, bool of_operator) const;
  const Rule* winner(const Ranked& policies, const std::string& name, std::optional<QueueType> type,
                     Resolved& resolved) const;

  BrokerVersion version_;
  Ranked policies_;
  Ranked operator_policies_;
};

}  // namespace ackcheck::formats
