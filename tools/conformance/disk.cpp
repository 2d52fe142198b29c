#include "disk.hpp"

#include <sys/mount.h>
#include <unistd.h>

#include <ackcheck/conformance/errors.hpp>

namespace ackcheck::conformance {

Disk::Disk(std::filesystem::path folder)
    : folder_(std::move(folder)), image_(folder_.string() + ".img") {
  if (geteuid() != 0) throw StagingError("a power cut needs root, to mount a disk image");
  run(command({"mkfs.ext4", "-q", image_, "1G"}));
  run(command({"mount", "-o", "loop", image_, folder_}));
}

Disk::~Disk() { umount2(folder_.c_str(), MNT_DETACH); }

void Disk::sync() const { run(command({"sync", "-f", folder_})); }

void Disk::cut_power() const { run(command({"cp", "--sparse=always", image_, image_ + ".cut"})); }

void Disk::restore_power() const {
  run(command({"umount", "--lazy", folder_}));
  std::filesystem::rename(image_ + ".cut", image_);
  run(command({"mount", "-o", "loop", image_, folder_}));
}

Command Disk::command(Strings words) const {
  return {std::move(words), {"PATH=" + search_path()}, image_ + ".log"};
}

}  // namespace ackcheck::conformance
