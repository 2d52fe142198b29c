#include "connection.hpp"

#include <amqp_tcp_socket.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <charconv>
#include <span>
#include <utility>

namespace ackcheck::conformance {
namespace {

constexpr amqp_channel_t kChannel = 1;
constexpr amqp_channel_t kAside = 2;
constexpr timeval kReplyPatience{.tv_sec = 45};

std::string_view text_of(amqp_bytes_t bytes) {
  return {static_cast<const char*>(bytes.bytes), bytes.len};
}

template <class Fields>
const Fields& fields_of(const amqp_method_t& method) {
  return *static_cast<const Fields*>(method.decoded);
}

// NOLINTBEGIN(*-union-access): rabbitmq-c's types are tagged unions.
struct ToField {
  amqp_field_value_t operator()(std::monostate) const { return {.kind = AMQP_FIELD_KIND_VOID}; }
  amqp_field_value_t operator()(bool value) const {
    return {AMQP_FIELD_KIND_BOOLEAN, {.boolean = value ? 1 : 0}};
  }
  amqp_field_value_t operator()(std::int64_t value) const {
    return {AMQP_FIELD_KIND_I64, {.i64 = value}};
  }
  amqp_field_value_t operator()(double value) const {
    return {AMQP_FIELD_KIND_F64, {.f64 = value}};
  }
  amqp_field_value_t operator()(const std::string& value) const {
    return {AMQP_FIELD_KIND_UTF8, {.bytes = bytes_of(value)}};
  }
};

std::string text_in(const amqp_table_t& table, std::string_view key) {
  for (const auto& entry : std::span(table.entries, static_cast<std::size_t>(table.num_entries))) {
    if (text_of(entry.key) == key) return std::string(text_of(entry.value.value.bytes));
  }
  return "unknown";
}

const amqp_method_t& method_of(const amqp_frame_t& frame) { return frame.payload.method; }
// NOLINTEND(*-union-access)

void require_success(const amqp_rpc_reply_t& reply) {
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return;
  if (reply.reply_type != AMQP_RESPONSE_SERVER_EXCEPTION) {
    throw StagingError(
        fmt::format("the broker does not answer: {}", amqp_error_string2(reply.library_error)));
  }
  const auto refusal = [](const auto& close) {
    return Refusal(close.reply_code, fmt::format("the broker says {}", text_of(close.reply_text)));
  };
  throw reply.reply.id == AMQP_CHANNEL_CLOSE_METHOD
      ? refusal(fields_of<amqp_channel_close_t>(reply.reply))
      : refusal(fields_of<amqp_connection_close_t>(reply.reply));
}

Detail reason_of(const amqp_channel_close_t& close) {
  const std::string_view text = text_of(close.reply_text);
  const auto mentions = [&](std::string_view words) { return text.find(words) != text.npos; };
  if (close.reply_code == AMQP_NOT_FOUND) return Detail::NoSuchExchange;
  if (mentions("partial tx completion")) return Detail::CommitFailed;
  if (mentions("unknown delivery tag")) return Detail::UnknownTag;
  if (mentions("timed out")) return Detail::ConsumerTimeout;
  return Detail::None;
}

void agree_to_close(amqp_connection_state_t state, amqp_channel_t channel) {
  amqp_channel_close_ok_t agreed{};
  amqp_send_method(state, channel, AMQP_CHANNEL_CLOSE_OK_METHOD, &agreed);
}

amqp_rpc_reply_t log_in(amqp_connection_state_t state, const std::string& password) {
  const HeaderTable wanted = {{"consumer_cancel_notify", true}};
  FieldTable capabilities(wanted);
  amqp_table_entry_t entry{bytes_of("capabilities"),
                           {AMQP_FIELD_KIND_TABLE, {.table = capabilities.get()}}};
  const amqp_table_t properties{1, &entry};
  amqp_set_handshake_timeout(state, &kReplyPatience);
  amqp_set_rpc_timeout(state, &kReplyPatience);
  // NOLINTNEXTLINE(*-vararg)
  return amqp_login_with_properties(state, "/", 0, AMQP_DEFAULT_FRAME_SIZE, 0, &properties,
                                    AMQP_SASL_METHOD_PLAIN, kUser, password.c_str());
}

}  // namespace

amqp_bytes_t bytes_of(std::string_view text) {
  return {text.size(), const_cast<char*>(text.data())};  // NOLINT(*-const-cast): only read.
}

FieldTable::FieldTable(const HeaderTable& fields) {
  for (const auto& [name, value] : fields) {
    entries_.push_back({bytes_of(name), std::visit(ToField{}, value)});
  }
}

Connection::Connection(const Endpoint& endpoint, Path path)
    : state_(amqp_new_connection(), amqp_destroy_connection) {
  int socket = amqp_open_socket(kLoopback, endpoint.port);
  if (socket < 0) throw StagingError("the broker takes no connection");
  if (path == Path::ThroughRelay) {
    // rabbitmq-c needs a socket that does not block, and the relay needs ones that do.
    std::array<int, 2> pair{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair.data());
    fcntl(socket, F_SETFL, 0);                // NOLINT(*-vararg)
    fcntl(pair.back(), F_SETFL, O_NONBLOCK);  // NOLINT(*-vararg)
    relay_ = std::make_unique<Relay>(pair.front(), socket);
    socket = pair.back();
  }
  amqp_tcp_socket_set_sockfd(amqp_tcp_socket_new(state_.get()), socket);
  require_success(log_in(state_.get(), endpoint.password));
}

std::string Connection::broker_version() const {
  return text_in(*amqp_get_server_properties(state_.get()), "version");
}

void Connection::open_channel() {
  if (relay_) relay_->discard(held_.size());
  held_.clear();
  receive();  // What was still on its way to the last channel.
  amqp_channel_open_t request{};
  call_on_channel(AMQP_CHANNEL_OPEN_METHOD, &request);
  open_ = true;
}

void Connection::close_channel() {
  amqp_channel_close_t request{.reply_code = AMQP_REPLY_SUCCESS};
  if (std::exchange(open_, false)) exchange(kChannel, AMQP_CHANNEL_CLOSE_METHOD, &request);
  unsettled_.clear();
}

void Connection::select(Confirm mode) {
  if (mode == Confirm::Transaction) {
    amqp_tx_select_t request{};
    call_on_channel(AMQP_TX_SELECT_METHOD, &request);
  } else if (mode != Confirm::None) {
    amqp_confirm_select_t request{};
    call_on_channel(AMQP_CONFIRM_SELECT_METHOD, &request);
    confirming_ = true;
  }
}

void Connection::publish(const Event& event, bool awaited) {
  const std::string body = fmt::format("{:0{}}", event.message, kBodyBytes);
  const std::string number = std::to_string(++publishes_);
  FieldTable headers(event.headers);
  const amqp_basic_properties_t properties{
      ._flags =
          AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_HEADERS_FLAG | AMQP_BASIC_MESSAGE_ID_FLAG,
      .headers = headers.get(),
      .delivery_mode = static_cast<std::uint8_t>(event.persistent ? AMQP_DELIVERY_PERSISTENT
                                                                  : AMQP_DELIVERY_NONPERSISTENT),
      .message_id = bytes_of(number)};
  amqp_basic_publish(state_.get(), kChannel, bytes_of(event.other.name), bytes_of(event.key),
                     event.mandatory && awaited ? 1 : 0, 0, &properties, bytes_of(body));
  if (relay_) held_.emplace_back();
  if (confirming_ && awaited) unconfirmed_[publishes_] = {event.message};
}

void Connection::stop_waiting(MessageNumber message) {
  const auto is_late = [&](const auto& about) { return message == 0 || about.message == message; };
  std::erase_if(unconfirmed_, [&](const auto& open) { return is_late(open.second); });
  std::erase_if(heard_, is_late);
}

void Connection::commit() {
  amqp_tx_commit_t request{};
  amqp_send_method(state_.get(), kChannel, AMQP_TX_COMMIT_METHOD, &request);
  held_.push_back({.is_commit = true});
}

void Connection::subscribe(const Consumer& consumer, const HeaderTable& arguments) {
  amqp_basic_qos_t qos{.prefetch_count = static_cast<std::uint16_t>(consumer.prefetch)};
  call_on_channel(AMQP_BASIC_QOS_METHOD, &qos);
  auto_ack_ = consumer.ack == AckMode::Auto;
  FieldTable table(arguments);
  amqp_basic_consume_t request{
      .queue = bytes_of(consumer.queue), .no_ack = auto_ack_ ? 1 : 0, .arguments = table.get()};
  call_on_channel(AMQP_BASIC_CONSUME_METHOD, &request);
}

void Connection::settle(std::uint64_t tag, StepKind step, RequeueMethod method) {
  // The model does not number auto-ack deliveries. No client has the tag 0, which means "all".
  tag = std::max<std::uint64_t>(tag, 1);
  if (step == StepKind::Ack || step == StepKind::AckMultiple) {
    amqp_basic_ack(state_.get(), kChannel, tag, step == StepKind::AckMultiple ? 1 : 0);
  } else if (step == StepKind::Requeue && method == RequeueMethod::Nack) {
    amqp_basic_nack(state_.get(), kChannel, tag, 0, 1);
  } else {
    amqp_basic_reject(state_.get(), kChannel, tag, step == StepKind::Requeue ? 1 : 0);
  }
  held_.push_back({.first_tag = step == StepKind::AckMultiple ? 1 : tag, .last_tag = tag});
}

void Connection::release(std::size_t count) {
  relay_->release(count);
  for (; count > 0; --count, held_.pop_front()) {
    const Held& frame = held_.front();
    committing_ = frame.is_commit;
    std::erase_if(unsettled_, [&](const auto& open) {
      return open.first >= frame.first_tag && open.first <= frame.last_tag;
    });
  }
}

void Connection::catch_up() {
  receive();
  // A channel that is committing takes any other method for an error.
  if (!open_ || committing_) return;
  amqp_exchange_declare_t harmless{.exchange = bytes_of("amq.direct"), .passive = 1};
  const amqp_rpc_reply_t reply = exchange(kChannel, AMQP_EXCHANGE_DECLARE_METHOD, &harmless);
  receive();
  if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION) hear(reply.reply);
  if (reply.reply_type == AMQP_RESPONSE_LIBRARY_EXCEPTION) hear_close(Detail::NodeDown);
  amqp_maybe_release_buffers(state_.get());
}

std::optional<Reply> Connection::get(const std::string& queue) {
  open_aside();
  const amqp_rpc_reply_t reply = amqp_basic_get(state_.get(), kAside, bytes_of(queue), 1);
  require_success(reply);
  if (reply.reply.id == AMQP_BASIC_GET_EMPTY_METHOD) return std::nullopt;
  const bool redelivered = fields_of<amqp_basic_get_ok_t>(reply.reply).redelivered != 0;
  return Reply{EventKind::Delivered, read_content(kAside).message, redelivered};
}

amqp_rpc_reply_t Connection::exchange(amqp_channel_t channel, amqp_method_number_t method,
                                      void* request) {
  // For all the methods that we use, the reply has the number after the request's.
  std::array<amqp_method_number_t, 2> replies{method + 1, 0};
  const amqp_rpc_reply_t reply =
      amqp_simple_rpc(state_.get(), channel, method, replies.data(), request);
  // The connection is of no use after that, and it must not pass for a node that went down.
  if (reply.library_error == AMQP_STATUS_TIMEOUT) require_success(reply);
  return reply;
}

void Connection::call_on_channel(amqp_method_number_t method, void* request) {
  require_success(exchange(kChannel, method, request));
}

void Connection::open_aside() {
  amqp_channel_open_t request{};
  if (!aside_open_) require_success(exchange(kAside, AMQP_CHANNEL_OPEN_METHOD, &request));
  aside_open_ = true;
}

const void* Connection::call_aside(amqp_method_number_t method, void* request) {
  amqp_maybe_release_buffers(state_.get());
  open_aside();
  const amqp_rpc_reply_t reply = exchange(kAside, method, request);
  if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION) {
    agree_to_close(state_.get(), kAside);
    aside_open_ = false;
  }
  require_success(reply);
  return reply.reply.decoded;
}

void Connection::receive() {
  const timeval no_wait{};
  while (true) {
    amqp_frame_t frame{};
    const int status = amqp_simple_wait_frame_noblock(state_.get(), &frame, &no_wait);
    if (status == AMQP_STATUS_TIMEOUT) return;
    if (status != AMQP_STATUS_OK) break;
    if (open_ && frame.frame_type == AMQP_FRAME_METHOD) hear(method_of(frame));
  }
  hear_close(Detail::NodeDown);
}

void Connection::hear(const amqp_method_t& method) {
  switch (method.id) {
    case AMQP_BASIC_DELIVER_METHOD: {
      const auto delivery = fields_of<amqp_basic_deliver_t>(method);
      const MessageNumber message = read_content(kChannel).message;
      heard_.push_back({EventKind::Delivered, message, delivery.redelivered != 0});
      if (!auto_ack_) unsettled_[delivery.delivery_tag] = message;
      break;
    }
    case AMQP_BASIC_RETURN_METHOD: {
      const Content content = read_content(kChannel);
      if (!confirming_) heard_.push_back({EventKind::Returned, content.message});
      if (unconfirmed_.contains(content.publish)) unconfirmed_[content.publish].returned = true;
      break;
    }
    case AMQP_BASIC_ACK_METHOD: {
      const auto& ack = fields_of<amqp_basic_ack_t>(method);
      hear_confirms(EventKind::Confirmed, ack.delivery_tag, ack.multiple != 0);
      break;
    }
    case AMQP_BASIC_NACK_METHOD: {
      const auto& nack = fields_of<amqp_basic_nack_t>(method);
      hear_confirms(EventKind::Nacked, nack.delivery_tag, nack.multiple != 0);
      break;
    }
    case AMQP_TX_COMMIT_OK_METHOD:
      heard_.push_back({EventKind::Committed});
      committing_ = false;
      break;
    case AMQP_BASIC_CANCEL_METHOD:
      heard_.push_back({.kind = EventKind::ChannelClosed, .why = Detail::Cancelled});
      close_channel();
      break;
    case AMQP_CHANNEL_CLOSE_METHOD:
      hear_close(reason_of(fields_of<amqp_channel_close_t>(method)));
      agree_to_close(state_.get(), kChannel);  // A quorum queue requeues only after it (K7).
      break;
    case AMQP_CONNECTION_CLOSE_METHOD: {
      const auto code = fields_of<amqp_connection_close_t>(method).reply_code;
      hear_close(code == AMQP_CONNECTION_FORCED ? Detail::NodeDown : Detail::None);
      break;
    }
    default:
      break;
  }
}

void Connection::hear_confirms(EventKind kind, std::uint64_t tag, bool multiple) {
  const auto first = multiple ? unconfirmed_.begin() : unconfirmed_.lower_bound(tag);
  const auto end = unconfirmed_.upper_bound(tag);
  for (auto open = first; open != end; ++open) {
    if (open->second.returned) heard_.push_back({EventKind::Returned, open->second.message});
    heard_.push_back({kind, open->second.message});
  }
  unconfirmed_.erase(first, end);
}

void Connection::hear_close(Detail why) {
  if (std::exchange(open_, false)) heard_.push_back({.kind = EventKind::ChannelClosed, .why = why});
  unsettled_.clear();
}

Connection::Content Connection::read_content(amqp_channel_t channel) {
  amqp_message_t message{};
  require_success(amqp_read_message(state_.get(), channel, &message, 0));
  const auto parse = [](amqp_bytes_t bytes, auto& number) {
    std::from_chars(text_of(bytes).begin(), text_of(bytes).end(), number);
  };
  Content content;
  parse(message.body, content.message);
  parse(message.properties.message_id, content.publish);
  amqp_destroy_message(&message);
  return content;
}

}  // namespace ackcheck::conformance
