// A disk whose power can be cut. It needs root.
#pragma once

#include "system.hpp"

namespace ackcheck::conformance {

// An ext4 image, loop-mounted on a folder. The image holds only what the file system has written
// out, so a copy of it is the disk as a power cut would leave it.
class Disk {
 public:
  explicit Disk(std::filesystem::path folder);
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  ~Disk();

  void sync() const;
  // Remembers the image as it is now. Whatever uses the disk must be frozen.
  void cut_power() const;
  // Goes back to that image. Whatever used the disk must be dead.
  void restore_power() const;

 private:
  [[nodiscard]] Command command(Strings words) const;

  std::filesystem::path folder_;
  std::string image_;
};

}  // namespace ackcheck::conformance
