// What a topology with no clients says about its use: what each queue is for, and how messages
// come to it.
#pragma once

#include <ackcheck/model/message_flow.hpp>
#include <set>

namespace ackcheck {

enum class Role : std::uint8_t { Work, Delay, Parking };

// The design must outlive it.
class QueueRoles {
 public:
  struct Route {
    std::vector<unsigned> queues;  // The sturdiest first.
    std::vector<unsigned> exchanges;
  };

  explicit QueueRoles(const Design& design);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] Role role_of(unsigned queue) const { return roles_[queue]; }
  [[nodiscard]] bool has_bindings(unsigned exchange) const {
    return !bindings_from_[exchange].empty();
  }
  // Whether a message in it waits for a consumer.
  [[nodiscard]] bool is_read(unsigned queue) const;
  // Whether dead letters or an alternate exchange's messages come to it.
  [[nodiscard]] bool is_fed_by_broker(unsigned queue) const { return fed_.contains(queue); }
  // At least one. The keys are made up to match the bindings, or are those of dead letters.
  [[nodiscard]] const std::vector<Address>& ways_into(unsigned queue) const { return ways_[queue]; }
  // Addresses at the source of a binding to an exchange, which may pass that exchange.
  [[nodiscard]] std::vector<Address> ways_through(unsigned exchange, const Binding& binding) const;
  // Where the queue sends a dead letter that came by that address. Unset if it has no such
  // exchange.
  [[nodiscard]] std::optional<Address> dead_letter_of(unsigned queue, const Address& arrived) const;
  const Route& route_of(const Address& address);

  // The best that anyone could write.
  static Producer best_producer(const Address& address);
  [[nodiscard]] Consumer best_consumer(unsigned queue) const;

 private:
  [[nodiscard]] const Exchange& exchange_named(const std::string& name) const;
  [[nodiscard]] Address address_for(const Binding& binding) const;
  void make_up_ways(unsigned queue);
  void fit_to_dead_letter_exchange(unsigned queue, Address& way, const Binding& binding);
  std::set<unsigned> targets_of(unsigned queue);
  bool looks_like_delay_queue(unsigned queue);
  void assign_roles();
  void follow_dead_letters();

  const Design* design_;
  Topology topology_;
  std::vector<std::vector<const Binding*>> bindings_from_;  // Per exchange.
  std::vector<std::vector<Address>> ways_;
  std::vector<Role> roles_;
  std::set<unsigned> fed_;
  std::map<Address, Route> routes_;
};

}  // namespace ackcheck
