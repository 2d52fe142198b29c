#pragma once

#include <ackcheck/model/run.hpp>
#include <unordered_map>

namespace ackcheck {

// What stories and pictures call the actors of a design, which must outlive it.
class Participants {
 public:
  explicit Participants(const Design& design);

  // "billing", "biller #2", "the broker". The kind is added where two kinds share a name.
  [[nodiscard]] std::string name(const Actor& actor) const;
  // With the kind in any case: "queue billing".
  [[nodiscard]] std::string title(const Actor& actor) const;
  // The settings that matter for safety: "classic, durable".
  [[nodiscard]] std::string settings(const Actor& actor) const;

 private:
  struct Namesakes {
    const Producer* producer = nullptr;
    const Exchange* exchange = nullptr;
    const Queue* queue = nullptr;
    const Consumer* consumer = nullptr;
  };

  [[nodiscard]] Namesakes named(const std::string& name) const;

  const Design* design_;
  std::unordered_map<std::string_view, Namesakes> by_name_;
};

}  // namespace ackcheck
