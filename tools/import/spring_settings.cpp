#include "spring_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cctype>

namespace ackcheck::spring {
namespace {

using formats::Node;

constexpr std::string_view kPrefix = "spring.rabbitmq.";
constexpr BootVersion kAlways = 10000;
constexpr BootVersion kBoot4 = 400;
constexpr std::size_t kMostHints = 200;

// Boot binds these, and they have no bearing on delivery.
// clang-format off
constexpr auto kOtherKeys = std::to_array({
    "host", "port", "username", "password", "virtual-host", "addresses", "address-shuffle-mode",
    "dynamic", "requested-heartbeat", "requested-channel-max", "connection-timeout",
    "channel-rpc-timeout", "max-inbound-message-body-size", "cache.channel.size",
    "cache.channel.checkout-timeout", "cache.connection.mode", "cache.connection.size",
    "template.receive-timeout", "template.reply-timeout", "template.default-receive-queue",
    "template.queue", "template.observation-enabled", "template.allowed-list-patterns",
    "listener.simple.consumer-batch-enabled", "listener.stream.native-listener",
    "listener.stream.observation-enabled", "stream.host", "stream.port", "stream.name",
    "stream.username", "stream.password", "stream.virtual-host", "ssl.enabled", "ssl.bundle",
    "ssl.algorithm", "ssl.key-store", "ssl.key-store-type", "ssl.key-store-password",
    "ssl.key-store-algorithm", "ssl.trust-store", "ssl.trust-store-type",
    "ssl.trust-store-password", "ssl.trust-store-algorithm", "ssl.validate-server-certificate",
    "ssl.verify-hostname"});
// clang-format on

struct Key {
  std::string name;
  BootVersion from = 0;
  BootVersion before = kAlways;  // The first version that does not bind it.
  std::string successor;
  std::string canonical_name;
};

void add_retry_keys(std::vector<Key>& keys, const std::string& prefix, BootVersion from) {
  for (const char* name : {"enabled", "initial-interval", "multiplier", "max-interval"}) {
    keys.push_back({prefix + "retry." + name, from});
  }
  keys.push_back({prefix + "retry.max-attempts", from, kBoot4, prefix + "retry.max-retries"});
  keys.push_back({prefix + "retry.max-retries", kBoot4});
}

void add_container_keys(std::vector<Key>& keys, const std::string& prefix, BootVersion from) {
  for (const char* name : {"acknowledge-mode", "prefetch", "auto-startup"})
    keys.push_back({prefix + name, from});
  from = std::max(from, 104);
  keys.push_back({prefix + "default-requeue-rejected", from});
  keys.push_back({prefix + "retry.stateless", from});
  add_retry_keys(keys, prefix, from);
  // These have no bearing on delivery, so their first version does not matter.
  for (const char* name : {"idle-event-interval", "missing-queues-fatal", "de-batching-enabled",
                           "force-stop", "observation-enabled"}) {
    keys.push_back({prefix + name});
  }
}

std::vector<Key> make_keys() {
  std::vector<Key> keys = {
      {"publisher-confirms", 104, 203, "publisher-confirm-type"},
      {"publisher-confirm-type", 202},
      {"publisher-returns", 104},
      {"template.mandatory", 104},
      {"template.exchange", 200},
      {"template.routing-key", 200},
      {"listener.type", 200},
      {"listener.simple.concurrency", 105},
      {"listener.simple.max-concurrency", 105},
      {"listener.simple.transaction-size", 105, 203, "listener.simple.batch-size"},
      {"listener.simple.batch-size", 202},
      {"listener.direct.consumers-per-queue", 200},
  };
  for (const char* name : kOtherKeys) keys.push_back({name});
  add_retry_keys(keys, "template.", 104);
  add_container_keys(keys, "listener.simple.", 105);
  add_container_keys(keys, "listener.direct.", 200);
  // Boot 1 has the keys of listener.simple straight under listener.
  for (const Key& key : std::vector(keys)) {
    if (!key.name.starts_with("listener.simple.") || key.from > 105) continue;
    keys.push_back({boost::erase_first_copy(key.name, "simple."), 103, 200, key.name});
  }
  for (Key& key : keys) key.canonical_name = canonical(key.name);
  return keys;
}

const std::vector<Key>& known_keys() {
  static const std::vector<Key> keys = make_keys();
  return keys;
}

std::string version_words(BootVersion version) {
  return fmt::format("{}.{}", version / 100, version % 100);
}

std::optional<BootVersion> parse_boot(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const std::size_t dot = text.find('.');
  const std::string rest = dot == std::string::npos ? "x" : text.substr(dot + 1);
  const std::string second = rest.substr(0, rest.find('.'));
  const auto major = formats::parse_integer(text.substr(0, dot));
  const auto minor = second == "x" ? 99 : formats::parse_integer(second);  // The last of its line.
  if (!major || !minor || *major < 1 || *major > 9 || *minor < 0 || *minor > 99) {
    throw InputError({"<command line>", 1},
                     "--boot takes a version such as 3.5, not " + in_quotes(text));
  }
  return static_cast<BootVersion>((*major * 100) + *minor);
}

// As far as it looks like a key: a slip in the file can run a key and its secret value together.
std::string key_words(const Node& property) {
  const auto end = std::ranges::find_if(property.key, [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '.' && c != '-' && c != '_';
  });
  std::string key(property.key.begin(), end);
  constexpr std::string_view kPassword = "password";
  if (const auto at = key.find(kPassword); at != std::string::npos)
    key.resize(at + kPassword.size());
  return fmt::format("{}: {}", place_of(property), key);
}

// Unlike Node::fail_type(), it does not repeat the value, which a placeholder may have fetched.
[[noreturn]] void refuse(const Node& property, const std::string& wanted) {
  property.fail(in_quotes(property.key) + " takes " + wanted);
}

}  // namespace

Settings::Settings(const Environment& environment, const std::string& boot)
    : environment_(&environment), boot_(parse_boot(boot)) {
  std::vector<std::pair<std::string, const Node*>> ours;
  bool has_stream = false;
  for (const auto& [name, property] : environment.properties()) {
    const std::size_t second_dot = name.find('.', name.find('.') + 1);
    if (name.starts_with(kPrefix)) {
      ours.emplace_back(name.substr(kPrefix.size()), &property);
    } else if (name.starts_with("spring.cloud.stream.") || name.starts_with("spring.amqp.")) {
      has_stream = true;
    } else if (name.starts_with("rabbitmq.listener.") ||
               (name.starts_with("spring.rab") && second_dot != std::string::npos)) {
      remarks_.push_back(key_words(property) +
                         " is not under spring.rabbitmq, so Boot does not bind it.");
    }
  }
  std::ranges::stable_sort(ours, {}, [](const auto& entry) { return entry.second->line; });
  for (const auto& [name, property] : ours) bind(name, *property);
  if (ours.empty())
    remarks_.emplace_back(
        "The files set nothing under spring.rabbitmq, so these are Spring's defaults.");
  if (has_stream) {
    remarks_.emplace_back(
        "Settings under spring.cloud.stream and spring.amqp are not read. Those clients have "
        "defaults of their own, so the ones below may not describe them.");
  }
}

void Settings::bind(const std::string& name, const Node& property) {
  const bool is_variable = property.key.find('.') == std::string::npos;
  const auto form = [&](const std::string& key) {
    return is_variable ? boost::erase_all_copy(key, ".") : key;
  };
  const std::vector<Key>& keys = known_keys();
  const std::string wanted = form(name.substr(0, name.find('[')));
  const auto key =
      std::ranges::find(keys, wanted, [&](const Key& known) { return form(known.canonical_name); });
  if (key == keys.end()) {
    if (property.text.empty()) return;  // A heading with nothing below it.
    const std::string hint = remarks_.size() < kMostHints ? did_you_mean(name, names_in(keys)) : "";
    remarks_.push_back(key_words(property) + " is not a Spring Boot key, and is ignored" +
                       (hint.empty() ? "." : hint));
    return;
  }
  const bool binds = boot_ ? key->from <= *boot_ && *boot_ < key->before : key->before == kAlways;
  if (!boot_ && !binds && !property.text.empty()) doubtful_[key->name] = &property;
  if (binds && !property.text.empty()) {
    if (boot_is_before(200) && !key->successor.empty() && key->before == 200) {
      bound_.emplace(key->successor, &property);
    } else {
      bound_[key->name] = &property;
    }
  }
  if (boot_is_before(key->from)) {
    remarks_.push_back(fmt::format("{} is only bound from Boot {} on, so it is not credited.",
                                   key_words(property), version_words(key->from)));
  } else if (!binds) {
    remarks_.push_back(fmt::format(
        "{} is not bound from Boot {} on, so it is not credited. Its successor is {}{}.",
        key_words(property), version_words(key->before), key->successor,
        boot_ ? "" : "; give your version with --boot"));
  }
}

std::optional<Node> Settings::value(const std::string& key, const std::string& worst) {
  const auto found = bound_.find(key);
  if (found == bound_.end()) return std::nullopt;
  Node value = *found->second;
  const std::optional<std::string> filled = environment_->value_of(value);
  if (!filled) {
    remarks_.push_back(
        fmt::format("{} has a placeholder that the files do not fill, so it is taken {}.",
                    key_words(value), worst.empty() ? "as unset" : "at its worst, as " + worst));
  }
  value.text = filled.value_or(worst);
  if (value.text.empty()) return std::nullopt;
  return value;
}

std::optional<std::string> Settings::text(const std::string& key) {
  const std::optional<Node> found = value(key, "");
  if (!found) return std::nullopt;
  if (found->text.find(kPrefix) != std::string::npos) {
    found->fail("this value runs on into another setting; is there a stray backslash?");
  }
  try {
    formats::to_yaml_line(Node::string(found->text));
  } catch (const InputError&) {
    found->fail("this value is not UTF-8 text; save the file as UTF-8");
  }
  return found->text;
}

std::optional<bool> Settings::flag(const std::string& key, bool worst) {
  const std::optional<Node> found = value(key, worst ? "true" : "false");
  if (!found) return std::nullopt;
  if (found->text == "0" || found->text == "1") return found->text == "1";
  const std::optional<bool> flag = formats::parse_bool(found->text);
  if (!flag) refuse(*found, "true or false");
  return flag;
}

std::optional<unsigned> Settings::number(const std::string& key, unsigned worst) {
  constexpr std::int64_t kMost = 65535;
  const std::optional<Node> found = value(key, std::to_string(worst));
  if (!found) return std::nullopt;
  const std::int64_t number = formats::parse_integer(found->text).value_or(-1);
  if (number < 0) refuse(*found, "a whole number that is not negative");
  return static_cast<unsigned>(std::min(number, kMost));
}

std::optional<unsigned> Settings::doubtful_number(const std::string& key, unsigned worst) const {
  Settings older = *this;
  older.bound_ = doubtful_;
  return older.number(key, worst);
}

std::optional<std::string> Settings::choice(const std::string& key, const Words& words,
                                            const char* worst) {
  const std::optional<Node> found = value(key, worst);
  if (!found) return std::nullopt;
  std::string word = formats::lower_case(found->text);
  if (std::ranges::count(words, word) == 0)
    refuse(*found, one_of(words) + did_you_mean(word, words));
  return word;
}

std::string Settings::cite(const std::string& key) const {
  const auto found = bound_.find(key);
  if (found == bound_.end()) return "the default of " + key;
  return fmt::format("{} ({})", key, place_of(*found->second));
}

void Settings::flag_unused(const std::string& prefix, const std::string& reason) {
  for (const auto& [key, property] : bound_) {
    if (key.starts_with(prefix))
      remarks_.push_back(key_words(*property) + " does nothing, since " + reason + ".");
  }
}

}  // namespace ackcheck::spring
