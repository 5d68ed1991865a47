// Accountable safety, for all epochs and all stakes. The last section of casper.md says how the claims fit together.

requires "scenario.k"

module SAFETY-SPEC
  imports SCENARIO

  // Two checkpoints of one epoch are not both justified, from whatever sources, unless a third of the stake is forfeit.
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
    requires R <Int H andBool S <Int H andBool stakesAreSensible(Both, Left, Right, Neither)
    ensures (a in ?Justified andBool t in ?Justified) impliesBool 3 *Int ?Forfeit >=Int ?Total

  // No link justifies its target by leaping over the epoch of a final checkpoint, but at the same price.
  claim [leap]:
    <k> history(groups(Both, Left, Right, Neither),
                checkpoint a1 at Next extends a;  both votes a -> a1;  left votes a -> a1;
                checkpoint t at T extends s;      both votes s -> t;   right votes s -> t;  .Events)
        => .K
    </k>
    <tree> a |-> node(H, _) s |-> node(S, _) => ?_ </tree>
    <justified> SetItem(a) SetItem(s) => ?Justified </justified> <finalised> .Set => ?Final </finalised>
    <validators> .Bag => ?_ </validators> <names> .Set => ?_ </names> <support> .Map => ?_ </support>
    <waiting> .Set => ?_ </waiting> <total> 0 => ?Total </total> <forfeit> 0 => ?Forfeit </forfeit>
    requires S <Int H andBool H <Int T andBool H <Int Next andBool stakesAreSensible(Both, Left, Right, Neither)
    ensures (a in ?Final andBool t in ?Justified) impliesBool 3 *Int ?Forfeit >=Int ?Total

  // A whole history from genesis, in which each side tries to finalise a branch of its own.
  claim [fork]:
    <k> history(groups(Both, Left, Right, Neither),
                checkpoint a at A extends genesis;  both votes genesis -> a;  left votes genesis -> a;
                checkpoint a1 at A1 extends a;      both votes a -> a1;       left votes a -> a1;
                checkpoint b at B extends genesis;  both votes genesis -> b;  right votes genesis -> b;
                checkpoint b1 at B1 extends b;      both votes b -> b1;       right votes b -> b1;  .Events)
        => .K
    </k>
    <tree> genesis |-> node(0, .Set) => ?_ </tree>
    <justified> SetItem(genesis) => ?_ </justified> <finalised> SetItem(genesis) => ?Final </finalised>
    <validators> .Bag => ?_ </validators> <names> .Set => ?_ </names> <support> .Map => ?_ </support>
    <waiting> .Set => ?_ </waiting> <total> 0 => ?Total </total> <forfeit> 0 => ?Forfeit </forfeit>
    requires 0 <Int A andBool A <Int A1 andBool 0 <Int B andBool B <Int B1
     andBool stakesAreSensible(Both, Left, Right, Neither)
    ensures (a in ?Final andBool b in ?Final) impliesBool 3 *Int ?Forfeit >=Int ?Total

  // An honest validator passes the audit, however many votes it has cast. No cell changes, so it is not slashed.
  claim [honesty]:
    <k> audit(_, vote(_, Source, Target), Earlier) => .K ... </k>
    requires precede(Earlier, Source, Target)
    [circularity]
endmodule
