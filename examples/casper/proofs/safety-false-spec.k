// Each claim asks a little more than its twin in safety-spec.k.

requires "scenario.k"

module SAFETY-FALSE-SPEC
  imports SCENARIO

  // A third is all that is certain.
  claim [rivals]:
    <k> history(groups(Both, Left, Right, Neither),
                checkpoint a at H extends r;  both votes r -> a;  left votes r -> a;
                checkpoint t at H extends s;  both votes s -> t;  right votes s -> t;  .Events)
        => .K
    </k>
    <tree> r |-> node(R, _) s |-> node(S, _) => ?_ </tree>
    <justified> SetItem(r) SetItem(s) => ?Justified </justified> <finalised> .Set => ?_ </finalised>
    <validators> .Bag => ?_ </validators> <names> .Set => ?_ </names> <support> .Map => ?_ </support>
    <waiting> .Set => ?_ </waiting> <total> 0 => ?Total </total> <forfeit> 0 => ?Forfeit </forfeit>
    requires R <Int H andBool S <Int H andBool Both >Int 0 andBool stakesAreSensible(Both, Left, Right, Neither)
    ensures (a in ?Justified andBool t in ?Justified) impliesBool 3 *Int ?Forfeit >Int ?Total

  // A checkpoint that is only justified can be leapt over for nothing. That is why finality needs the very next epoch.
  claim [leap]:
    <k> history(groups(Both, Left, Right, Neither),
                checkpoint a1 at Next extends a;  both votes a -> a1;  left votes a -> a1;
                checkpoint t at T extends s;      both votes s -> t;   right votes s -> t;  .Events)
        => .K
    </k>
    <tree> a |-> node(H, _) s |-> node(S, _) => ?_ </tree>
    <justified> SetItem(a) SetItem(s) => ?Justified </justified> <finalised> .Set => ?_ </finalised>
    <validators> .Bag => ?_ </validators> <names> .Set => ?_ </names> <support> .Map => ?_ </support>
    <waiting> .Set => ?_ </waiting> <total> 0 => ?Total </total> <forfeit> 0 => ?Forfeit </forfeit>
    requires S <Int H andBool H <Int T andBool H <Int Next andBool stakesAreSensible(Both, Left, Right, Neither)
    ensures (a1 in ?Justified andBool t in ?Justified) impliesBool 3 *Int ?Forfeit >=Int ?Total

  // A later target is not enough, if the source goes back.
  claim [honesty]:
    <k> audit(V, vote(_, _, Target), vote(_, _, Before) : none) => .K </k>
    <name> V </name> <slashed> false </slashed>
    requires Before <Int Target
endmodule
