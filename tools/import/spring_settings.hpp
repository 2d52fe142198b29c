// The keys under spring.rabbitmq, as one version of Spring Boot binds them.
#pragma once

#include <ackcheck/model/wording.hpp>

#include "spring_environment.hpp"

namespace ackcheck::spring {

// 207 is Boot 2.7.
using BootVersion = int;

// Keys are given without "spring.rabbitmq.". For a value that rests on a placeholder which the
// files do not fill, each getter gives `worst` and adds a remark.
class Settings {
 public:
  // `boot` is the text of --boot. Without it, only keys that the newest version binds count.
  Settings(const Environment& environment, const std::string& boot);

  [[nodiscard]] bool boot_is_before(BootVersion version) const { return boot_ && *boot_ < version; }
  [[nodiscard]] bool boot_is_from(BootVersion version) const { return boot_ && *boot_ >= version; }

  [[nodiscard]] bool has(const std::string& key) const { return bound_.contains(key); }
  std::optional<std::string> text(const std::string& key);
  std::optional<bool> flag(const std::string& key, bool worst);
  std::optional<unsigned> number(const std::string& key, unsigned worst);
  // Of a key that is not credited, though the version is not known and may bind it.
  [[nodiscard]] std::optional<unsigned> doubtful_number(const std::string& key,
                                                        unsigned worst) const;
  std::optional<std::string> choice(const std::string& key, const Words& words, const char* worst);

  // "listener.type (application.yml:7)", or "the default of listener.type".
  [[nodiscard]] std::string cite(const std::string& key) const;
  // Remarks on each key with this prefix that it is not used.
  void flag_unused(const std::string& prefix, const std::string& reason);
  [[nodiscard]] const std::vector<std::string>& remarks() const { return remarks_; }

 private:
  void bind(const std::string& name, const formats::Node& property);
  std::optional<formats::Node> value(const std::string& key, const std::string& worst);

  const Environment* environment_;
  std::optional<BootVersion> boot_;
  std::map<std::string, const formats::Node*> bound_;
  std::map<std::string, const formats::Node*> doubtful_;
  std::vector<std::string> remarks_;
};

}  // namespace ackcheck::spring
