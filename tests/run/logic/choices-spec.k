requires "choices.k"

module TRUE-SPEC
  imports CHOICES

  rule slot(1 +Int 2 *Int X) => X requires X >Int 0 [simplification]

  claim [any]: <k> any => .K </k> <n> _ => ?M </n> ensures ?M >=Int 1
  claim [any-path]: <k> any => .K </k> <n> _ => ?M </n> ensures ?M >=Int 1 [one-path]
  claim [toss]: <k> toss => heads #Or tails </k>
  claim [tails]: <k> toss => tails </k> <n> 1 </n> [one-path]
  claim [halt]: <k> halt => #Bottom </k>
  claim [even]: <k> put(2 *Int _) => .K </k> <n> _ => ?M </n> ensures #Exists Y . { ?M #Equals Y +Int Y }
  claim [defined]: <k> put(N) => .K </k> <n> _ => N </n> requires N >Int 0 ensures #Ceil(1 /Int N)
  claim [slot]: <k> put(X) => .K </k> <n> _ => X </n> requires slot(1 +Int 2 *Int X) >Int 0

  rule 0 <=Int byte(_) => true [simplification]
  rule byte(_) <Int Limit => true requires Limit >=Int 256 [simplification]

  claim [bounded]: byte(X) modInt 65536 => byte(X)
  claim [print]: <k> print(X) => .K </k> <out> ... .List => ListItem(X) </out>
endmodule

module FALSE-SPEC
  imports CHOICES

  claim [toss]: <k> toss => heads </k>
  claim [tails]: <k> toss => tails </k> [one-path]
  claim [check]: <k> check => .K </k> [one-path]
  claim [halt]: <k> halt => heads </k> [one-path]
  // An equality with no value on one side is false, so this precondition lets `N` be zero.
  claim [negated]: <k> put(N) => .K </k> <n> _ => 1 </n>
    requires #Not({ 1 /Int N #Equals 0 }) #And { true #Equals N >=Int 0 }

  rule 0 <=Int byte(_) => true [simplification]
  rule byte(_) <Int Limit => true requires Limit >=Int 256 [simplification]

  claim [bounded]: byte(X) modInt 255 => byte(X)
  claim [dice]: die -Int die => 0
endmodule
