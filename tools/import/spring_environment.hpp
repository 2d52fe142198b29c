// The properties that a Spring Boot application sees, once profiles and precedence have had their
// say. Variables of the real environment are never read.
#pragma once

#include "spring_files.hpp"

namespace ackcheck::spring {

// Relaxed binding: letter case, - and _ make no difference.
std::string canonical(std::string_view key);
// "application.yml:12"
std::string place_of(const formats::Node& property);

class Environment {
 public:
  Environment(const std::vector<formats::Input>& files, std::vector<std::string> profiles);

  // By canonical key.
  [[nodiscard]] const std::map<std::string, formats::Node>& properties() const {
    return properties_;
  }
  // The value with its ${placeholders} filled in. Unset if the files do not tell one of them.
  [[nodiscard]] std::optional<std::string> value_of(const formats::Node& property) const;
  // What the reader of the design should know about profiles.
  [[nodiscard]] const std::vector<std::string>& remarks() const { return remarks_; }

 private:
  void take(const Document& document);
  [[nodiscard]] std::vector<std::string> list_at(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> active_profiles(
      std::vector<std::string> chosen, const std::vector<std::string>& of_files) const;
  std::optional<std::string> expand(std::string_view text, const formats::Node& property,
                                    std::size_t& budget) const;

  std::map<std::string, formats::Node> properties_;
  std::vector<std::string> remarks_;
};

}  // namespace ackcheck::spring
