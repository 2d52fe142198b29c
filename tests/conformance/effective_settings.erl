%% For `rabbitmqctl eval`, with Out bound to a path. Writes, as JSON, the policy of every queue and
%% the settings that its process is really running with.
Fields = fun(Module, Record) ->
  Name = element(1, Record),
  {ok, {_, [{_, {_, Forms}}]}} = beam_lib:chunks(code:which(Module), [abstract_code]),
  Field = fun Unwrap({typed_record_field, F, _}) -> Unwrap(F);
              Unwrap(F) -> element(3, element(3, F)) end,
  Names = [Field(F) || {attribute, _, record, {N, Fs}} <- Forms, N =:= Name, F <- Fs],
  {Name, true} = {Name, Names =/= []},
  maps:from_list(lists:zip(Names, tl(tuple_to_list(Record))))
end,
ExchangeName = fun({resource, _, exchange, X}) -> X; (undefined) -> undefined end,
Classic = fun(Q) ->
  Server = sys:get_state(amqqueue:get_pid(Q)),
  S = Fields(rabbit_amqqueue_process, lists:keyfind(q, 1, [Server | tuple_to_list(Server)])),
  #{type => classic, 'message-ttl' => map_get(ttl, S), expires => map_get(expires, S),
    'max-length' => map_get(max_length, S), 'max-length-bytes' => map_get(max_bytes, S),
    overflow => map_get(overflow, S), 'dead-letter-exchange' => ExchangeName(map_get(dlx, S)),
    'dead-letter-routing-key' => map_get(dlx_routing_key, S)}
end,
Quorum = fun(Q) ->
  {ok, {_, Machine}, _} = ra:local_query(amqqueue:get_pid(Q), fun(M) -> M end),
  S = Fields(rabbit_fifo, element(2, Machine)),
  DeadLetters = case map_get(dead_letter_handler, S) of
    undefined -> #{};
    at_least_once -> #{'holds-dead-letters' => true};
    {at_most_once, {_, _, [X, Key | _]}} ->
      #{'dead-letter-exchange' => ExchangeName(X), 'dead-letter-routing-key' => Key}
  end,
  DeadLetters#{type => quorum, 'message-ttl' => map_get(msg_ttl, S), expires => map_get(expires, S),
    'max-length' => map_get(max_length, S), 'max-length-bytes' => map_get(max_bytes, S),
    overflow => map_get(overflow_strategy, S), 'delivery-limit' => map_get(delivery_limit, S)}
end,
Describe = fun(Q) ->
  Settings = case amqqueue:get_type(Q) of
    rabbit_classic_queue -> Classic(Q);
    rabbit_quorum_queue -> Quorum(Q);
    rabbit_stream_queue -> #{type => stream}
  end,
  Policy = case rabbit_policy:name(Q) of none -> undefined; P -> P end,
  {element(4, amqqueue:get_name(Q)),
   maps:filter(fun(_, V) -> V =/= undefined end, Settings#{policy => Policy})}
end,
ok = file:write_file(Out, rabbit_json:encode(maps:from_list(lists:map(Describe, rabbit_amqqueue:list())))).
