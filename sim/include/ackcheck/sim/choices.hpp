// The decisions that make a generated value. Each has a name, and its answer 0 is the plainest.
// Shrinking lowers one answer and builds the value again, so every other decision stays as it was,
// and so do the constraints that the builder keeps.
#pragma once

#include <ackcheck/model/enum_set.hpp>
#include <ackcheck/sim/random.hpp>

namespace ackcheck::gen {

struct Decisions {
  std::vector<std::pair<std::string, unsigned>> answers;  // Those that are not 0, in order.
};

class Choices {
 public:
  // Where the answers come from: chance, or else earlier decisions.
  struct Source {
    std::optional<Random> random;
    std::map<std::string, unsigned> given;
    Decisions made;
  };

  explicit Choices(Source& source, std::string path = "")
      : source_(&source), path_(std::move(path)) {}

  [[nodiscard]] Choices in(std::string_view name, unsigned index = 0) const {
    return Choices(*source_, path_ + std::string(name) + std::to_string(index) + ".");
  }

  // A number below `options`. It is other than 0 in about `percent` of the cases.
  [[nodiscard]] unsigned number(std::string_view name, unsigned options, unsigned percent) const {
    if (options < 2) return 0;
    std::string key = path_ + std::string(name);
    unsigned answer = 0;
    if (auto& random = source_->random) {
      if (random->below(100) < percent) answer = 1 + random->below(options - 1);
    } else if (const auto given = source_->given.find(key); given != source_->given.end()) {
      answer = std::min(given->second, options - 1);
    }
    if (answer != 0) source_->made.answers.emplace_back(std::move(key), answer);
    return answer;
  }
  [[nodiscard]] unsigned number(std::string_view name, unsigned options) const {
    return number(name, options, 100 - 100 / std::max(options, 1U));
  }
  [[nodiscard]] bool flag(std::string_view name, unsigned percent) const {
    return number(name, 2, percent) == 1;
  }

  template <class T>
  [[nodiscard]] T pick(std::string_view name, const std::vector<T>& values) const {
    return values[number(name, values.size())];
  }
  template <class T>
  [[nodiscard]] std::optional<T> maybe(std::string_view name, unsigned percent,
                                       const std::vector<T>& values) const {
    const unsigned answer = number(name, values.size() + 1, percent);
    return answer == 0 ? std::nullopt : std::optional(values[answer - 1]);
  }
  template <Tabled Enum>
  [[nodiscard]] Enum one(std::string_view name, unsigned percent) const {
    return static_cast<Enum>(number(name, table_of(Enum{}).size(), percent));
  }
  template <Tabled Enum>
  [[nodiscard]] EnumSet<Enum> some(std::string_view name, unsigned percent) const {
    EnumSet<Enum> values;
    const Choices members = in(name);
    for (const auto& row : table_of(Enum{})) {
      if (members.flag(row.name, percent)) values.insert(row.value);
    }
    return values;
  }

  // The members of a list, each with a number from 1 that it keeps when others are shrunk away.
  [[nodiscard]] std::vector<std::pair<unsigned, Choices>> list(std::string_view name, bool required,
                                                               unsigned most,
                                                               unsigned percent) const {
    std::vector<std::pair<unsigned, Choices>> members;
    for (unsigned slot = 1; slot <= most; ++slot) {
      const Choices member = in(name, slot);
      if (member.flag("present", required && slot == 1 ? 100 : percent))
        members.emplace_back(slot, member);
    }
    if (members.empty() && required && most > 0) members.emplace_back(1, in(name, 1));
    return members;
  }

 private:
  Source* source_;
  std::string path_;
};

}  // namespace ackcheck::gen
