#include "cluster.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>
#include <utility>

namespace ackcheck::conformance {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr Duration kStartPatience = 4min;

// Small tables and no busy waiting make a node start sooner and idle cheaply.
constexpr std::string_view kErlangFlags =
    "+S 2:2 +SDcpu 1 +SDio 4 +sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false "
    "-kernel inet_dist_use_interface {127,0,0,1}";

// Only timers differ from the defaults: they are checked more often, and a held dead letter is
// tried again after seconds instead of minutes (D5). The alarms would depend on the machine.
constexpr std::string_view kConfiguration = R"([{{rabbit, [
  {{tcp_listeners, [{{"127.0.0.1", {port}}}]}},
  {{num_tcp_acceptors, 2}},
  {{default_user, <<"{user}">>}},
  {{default_pass, <<"{password}">>}},
  {{cluster_nodes, {{[{nodes}], disc}}}},
  {{channel_tick_interval, 500}},
  {{quorum_tick_interval, 1000}},
  {{dead_letter_worker_publisher_confirm_timeout, 3000}},
  {{disk_free_limit, 1000000}}
]}}].
)";

std::string random_word() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace

Cluster::Cluster(Installation installation, Shape shape)
    : installation_(std::move(installation)), shape_(shape), password_(random_word()) {
  const std::vector<std::uint16_t> ports = free_ports(2 + (2 * std::size_t{shape.nodes}));
  auto port = [next = ports.begin()]() mutable { return *next++; };
  epmd_port_ = port();
  control_port_ = port();
  epmd_.emplace(Command{{installation_.erlang / "epmd"}, environment(), folder_.path() / "epmd"});
  const fs::path cookie = folder_.path() / ".erlang.cookie";
  std::ofstream(cookie) << random_word();
  fs::permissions(cookie, fs::perms::owner_read);
  for (unsigned number = 1; number <= shape.nodes; ++number) {
    Node& node = nodes_.emplace_back();
    node.folder = folder_.path() / fmt::format("node{}", number);
    node.port = port();
    node.distribution_port = port();
    fs::create_directories(node.folder / "data");
    if (shape.own_disks) node.disk.emplace(node.folder / "data");
    // One at a time: nodes that start together wait for each other's locks, and take longer.
    restart(number);
  }
}

BrokerVersion Cluster::model_version() const {
  BrokerVersion found = kVersions.front().value;
  for (const VersionRow& row : kVersions) {
    if (strverscmp(std::string(row.name).c_str(), version_.c_str()) <= 0) found = row.value;
  }
  return found;
}

Endpoint Cluster::endpoint(unsigned node) const { return {nodes_.at(node - 1).port, password_}; }

std::vector<unsigned> Cluster::nodes_up() const {
  std::vector<unsigned> up;
  for (unsigned node = 1; node <= nodes_.size(); ++node) {
    if (nodes_.at(node - 1).process) up.push_back(node);
  }
  return up;
}

bool Cluster::takes_connections(unsigned node) {
  try {
    version_ = Connection(endpoint(node), Connection::Path::Direct).broker_version();
    return true;
  } catch (const StagingError&) {
    return false;
  }
}

std::string Cluster::name_of(unsigned node) { return fmt::format("node{}@localhost", node); }

void Cluster::kill(unsigned node) {
  await_registration();
  at(node).process.reset();
}

void Cluster::note_new_quorum_queue() { registered_at_ = std::chrono::steady_clock::now() + 2s; }

// The broker saves its list of quorum queues on a timer, and tells nobody.
void Cluster::await_registration() const {
  wait_until(kStartPatience, [&] { return std::chrono::steady_clock::now() >= registered_at_; });
}

void Cluster::stop(unsigned node) {
  auto& process = at(node).process;
  if (!process) return;
  process->signal(SIGTERM);
  if (!wait_until(kStartPatience, [&] { return process->has_ended(); })) {
    throw StagingError(fmt::format("node {} does not stop", node));
  }
  process.reset();
}

void Cluster::cut_power(unsigned node) {
  const auto& disk = at(node).disk;
  if (!disk) throw StagingError("the node has no disk of its own");
  if (!at(node).process) return;
  freeze(node);
  disk->cut_power();
  kill(node);
  disk->restore_power();
}

void Cluster::lose(unsigned node) {
  kill(node);
  for (const auto& entry : fs::directory_iterator(at(node).folder / "data")) fs::remove_all(entry);
  at(node).lost = true;
}

void Cluster::restart(unsigned node) {
  if (at(node).process) return;
  const bool replaces = std::exchange(at(node).lost, false) && !nodes_up().empty();
  if (replaces) control({"forget_cluster_node", name_of(node)});
  launch(node);
  await(node);
  if (replaces) control({"grow", name_of(node), "all"}, "rabbitmq-queues");
}

void Cluster::freeze(unsigned node) {
  await_registration();
  if (const auto& process = at(node).process) process->signal(SIGSTOP);
}

void Cluster::sync_disks() const {
  if (!shape_.own_disks) return;
  await_registration();
  // Mnesia keeps new declarations in memory for a moment. Under Khepri the call fails.
  control({"eval", "catch rpc:multicall(mnesia, sync_log, [])."});
  for (const Node& node : nodes_) {
    if (node.disk) node.disk->sync();
  }
}

void Cluster::control(Strings arguments, const std::string& script) const {
  const std::vector<unsigned> up = nodes_up();
  if (up.empty()) throw StagingError("no node is up");
  arguments.insert(arguments.begin(), {installation_.scripts / script, "-n", name_of(up.front())});
  run({std::move(arguments), environment(), folder_.path() / "control"});
}

void Cluster::configure(const Node& node) const {
  Strings names;
  for (const unsigned peer : nodes_up()) names.push_back("'" + name_of(peer) + "'");
  std::ofstream(node.folder / "plugins") << "[].\n";
  std::ofstream(node.folder / "rabbitmq.config")
      << fmt::format(kConfiguration, fmt::arg("port", node.port), fmt::arg("user", kUser),
                     fmt::arg("password", password_), fmt::arg("nodes", fmt::join(names, ", ")));
}

void Cluster::launch(unsigned node) {
  const fs::path& folder = at(node).folder;
  configure(at(node));
  Strings variables = environment();
  variables.insert(
      variables.end(),
      {"RABBITMQ_NODENAME=" + name_of(node),
       fmt::format("RABBITMQ_DIST_PORT={}", at(node).distribution_port),
       "RABBITMQ_CONFIG_FILE=" + (folder / "rabbitmq.config").string(),
       "RABBITMQ_CONFIG_FILES=" + (folder / "none").string(),
       "RABBITMQ_ADVANCED_CONFIG_FILE=" + (folder / "none").string(),
       "RABBITMQ_ENABLED_PLUGINS_FILE=" + (folder / "plugins").string(),
       "RABBITMQ_MNESIA_BASE=" + (folder / "data").string(),
       "RABBITMQ_PID_FILE=" + (folder / "pid").string(), "RABBITMQ_LOG_BASE=" + folder.string(),
       "RABBITMQ_LOGS=-", "RABBITMQ_SERVER_ERL_ARGS=+pc unicode +P 65536",
       // The script then becomes the broker, instead of starting it as a child.
       "RUNNING_UNDER_SYSTEMD=true"});
  at(node).process.emplace(
      Command{{installation_.scripts / "rabbitmq-server"}, variables, folder / "log"});
}

void Cluster::await(unsigned node) {
  auto& process = at(node).process;
  bool ready = false;
  wait_until(kStartPatience, [&] {
    if (!process || process->has_ended()) return true;
    ready = takes_connections(node);
    return ready;
  });
  if (ready) return;
  process.reset();
  throw StagingError(
      fmt::format("node {} does not start:{}", node, last_lines_of(at(node).folder / "log")));
}

// Nothing of the user's environment or the system's settings reaches the broker.
Strings Cluster::environment() const {
  return {fmt::format("PATH={}:{}", installation_.erlang.string(), search_path()),
          "HOME=" + folder_.path().string(),
          "LANG=C.UTF-8",
          fmt::format("ERL_FLAGS={}", kErlangFlags),
          "ERL_CRASH_DUMP_SECONDS=0",
          fmt::format("ERL_EPMD_ADDRESS={}", kLoopback),
          fmt::format("ERL_EPMD_PORT={}", epmd_port_),
          fmt::format("RABBITMQ_CTL_DIST_PORT_MIN={}", control_port_),
          "RABBITMQ_CONF_ENV_FILE=" + (folder_.path() / "none").string()};
}

}  // namespace ackcheck::conformance
