#include "spring_environment.hpp"

#include <fmt/format.h>

#include <ackcheck/model/wording.hpp>
#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

namespace ackcheck::spring {
namespace {

using formats::Node;
using Profiles = std::vector<std::string>;

constexpr std::size_t kMostPlaceholders = 100;  // In one value, with those that they lead to.
constexpr std::size_t kLongestValue = 65536;
constexpr std::size_t kMostProfiles = 1000;

Profiles split_list(const std::string& text) {
  Profiles items;
  std::istringstream stream(text);
  for (std::string item; items.size() < kMostProfiles && std::getline(stream, item, ',');) {
    boost::trim(item);
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

// An expression such as "prod & (eu | !test)". A comma also means "or".
class ProfileTest {
 public:
  ProfileTest(const Node& expression, const Profiles& active)
      : expression_(&expression), rest_(expression.text), active_(&active) {}

  bool any(std::size_t depth = 0) {
    bool result = all(depth);
    while (eat('|') || eat(',')) result = all(depth) || result;
    return result;
  }

 private:
  bool eat(char mark) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    const bool found = rest_.starts_with(mark);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  bool all(std::size_t depth) {
    bool result = one(depth);
    while (eat('&')) result = one(depth) && result;
    return result;
  }

  bool one(std::size_t depth) {
    if (depth > formats::kMaxNesting)
      expression_->fail("the profile expression is nested too deeply");
    if (eat('!')) return !one(depth + 1);
    if (eat('(')) {
      const bool result = any(depth + 1);
      if (!eat(')')) expression_->fail("the profile expression lacks a )");
      return result;
    }
    const std::string_view name = rest_.substr(0, rest_.find_first_of(" &|,()"));
    rest_.remove_prefix(name.size());
    return std::ranges::find(*active_, name) != active_->end();
  }

  const Node* expression_;
  std::string_view rest_;
  const Profiles* active_;
};

struct Layer {
  Document document;
  std::string file_profile;  // Of application-PROFILE.yml.
  bool is_properties = false;

  [[nodiscard]] const Node* condition() const {
    const auto found = std::ranges::find_if(document, [](const Node& property) {
      const std::string key = canonical(property.key);
      return !property.text.empty() &&
             (key == "spring.config.activate.onprofile" || key == "spring.profiles");
    });
    return found == document.end() ? nullptr : &*found;
  }
};

std::string profile_in_name(const std::string& file) {
  constexpr std::string_view kPrefix = "application-";
  const std::string stem = std::filesystem::path(file).stem().string();
  return stem.starts_with(kPrefix) ? stem.substr(kPrefix.size()) : "";
}

bool is_secret(const std::string& key) {
  constexpr auto kWords =
      std::to_array({"pass", "pwd", "apikey", "accesskey", "privatekey", "secret", "token",
                     "credential", "uri", "url", "addresses"});
  return std::ranges::any_of(kWords,
                             [&](const char* word) { return key.find(word) != std::string::npos; });
}

// Of the first `mark` that is outside all braces.
std::size_t find_outside_braces(std::string_view text, char mark) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && text[at] == mark) return at;
    if (text[at] == '{') ++depth;
    if (text[at] == '}') --depth;
  }
  return std::string_view::npos;
}

}  // namespace

std::string canonical(std::string_view key) {
  std::string name = formats::lower_case(key);
  // The form of an environment variable: SPRING_RABBITMQ_HOST.
  if (name.find('.') == std::string::npos) std::ranges::replace(name, '_', '.');
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  return name;
}

std::string place_of(const Node& property) {
  const Location at = property.origin().at;
  const std::string name = in_quotes(std::filesystem::path(at.file).filename().string());
  return fmt::format("{}:{}", name.substr(1, name.rfind('"') - 1), at.line);
}

Environment::Environment(const std::vector<formats::Input>& files, Profiles profiles) {
  std::vector<Layer> layers;
  Profiles of_files;
  for (const formats::Input& file : files) {
    const std::string profile = profile_in_name(file.name);
    if (!profile.empty()) of_files.push_back(profile);
    const bool is_properties = is_properties_file(file);
    for (Document& document : documents_of(file))
      layers.push_back({std::move(document), profile, is_properties});
  }
  std::ranges::stable_sort(layers, {}, &Layer::is_properties);
  for (const Layer& layer : layers) {
    if (layer.file_profile.empty() && layer.condition() == nullptr) take(layer.document);
  }
  const Profiles active = active_profiles(std::move(profiles), of_files);

  // Later layers win: the files of profiles over the rest, and properties over YAML.
  const auto rank = [&](const Layer& layer) {
    return layer.file_profile.empty()
               ? -1
               : std::ranges::find(active, layer.file_profile) - active.begin();
  };
  std::ranges::stable_sort(layers, {}, rank);
  properties_.clear();
  for (const Layer& layer : layers) {
    const Node* condition = layer.condition();
    if (rank(layer) < std::ssize(active) &&
        (condition == nullptr || ProfileTest(*condition, active).any())) {
      take(layer.document);
    } else if (std::ranges::any_of(layer.document, [](const Node& property) {
                 return canonical(property.key).starts_with("spring.rabbitmq.");
               })) {
      remarks_.push_back(
          fmt::format("{}: the settings for the profile {} are left out, since it is not active; "
                      "see --profile.",
                      place_of(layer.document.front()),
                      in_quotes(condition == nullptr ? layer.file_profile : condition->text)));
    }
  }
  if (active != Profiles{"default"}) {
    remarks_.insert(
        remarks_.begin(),
        "Active profiles: " + in_quotes(fmt::format("{}", fmt::join(active, ", "))) + ".");
  }
}

void Environment::take(const Document& document) {
  for (const Node& property : document) properties_[canonical(property.key)] = property;
}

Profiles Environment::list_at(const std::string& key) const {
  const auto found = properties_.find(canonical(key));
  return split_list(found == properties_.end() ? "" : value_of(found->second).value_or(""));
}

Profiles Environment::active_profiles(Profiles chosen, const Profiles& of_files) const {
  if (chosen.empty()) chosen = list_at("spring.profiles.active");
  if (chosen.empty()) chosen = of_files;  // Whoever names such a file means it to be read.
  if (chosen.empty()) chosen = list_at("spring.profiles.default");
  if (chosen.empty()) chosen = {"default"};
  Profiles active = list_at("spring.profiles.include");
  for (const std::string& profile : chosen) {
    active.push_back(profile);
    if (active.size() > kMostProfiles) break;
    std::ranges::move(list_at("spring.profiles.group." + profile), std::back_inserter(active));
  }
  return active;
}

std::optional<std::string> Environment::value_of(const Node& property) const {
  std::size_t budget = kMostPlaceholders;
  const auto value = expand(property.text, property, budget);
  return value ? std::optional(boost::trim_copy(*value)) : std::nullopt;
}

std::optional<std::string> Environment::expand(std::string_view text, const Node& property,
                                               std::size_t& budget) const {
  if (text.size() > kLongestValue)
    property.fail(fmt::format("a value is longer than the limit of {}", kLongestValue));
  const std::size_t open = text.find("${");
  const std::string_view after = open == std::string_view::npos ? "" : text.substr(open + 2);
  const std::size_t close = find_outside_braces(after, '}');
  if (close == std::string_view::npos) return std::string(text);
  if (budget-- == 0)
    property.fail("the placeholders of this value refer to each other without end");

  const std::string_view inside = after.substr(0, close);
  const std::size_t colon = find_outside_braces(inside, ':');
  const std::string key = canonical(inside.substr(0, colon));
  const auto found = properties_.find(key);
  if (is_secret(key)) return std::nullopt;
  std::optional<std::string> filled;
  // X: ${X:1} takes the variable X, not itself.
  if (found != properties_.end() && &found->second != &property) {
    filled = expand(found->second.text, property, budget);
  } else if (colon != std::string_view::npos) {
    filled = expand(inside.substr(colon + 1), property, budget);
  }
  const auto rest = expand(after.substr(close + 1), property, budget);
  if (!filled || !rest) return std::nullopt;
  return std::string(text.substr(0, open)) + *filled + *rest;
}

}  // namespace ackcheck::spring
