requires "edges.k"

module EDGES-SPEC
  imports EDGES
  claim [true-unfolds-once]: <k> show(sum(N)) => done(N +Int sum(N -Int 1)) </k> requires N >Int 0
  claim [false-sum]: <k> show(sum(N)) => done(N) </k> requires N >=Int 0
  claim [true-list]: <k> test(positive(ListItem(A:Int) ListItem(B:Int))) => yes </k> requires 0 <Int A andBool A <Int B
  claim [false-inverse]: <k> show(inverse(_)) => done(?_) </k>
  claim [false-division-behind-cases]: <k> show(cases(_)) => done(?_) </k>
  claim [true-division-behind-cases]: <k> show(cases(N)) => done(?_) </k> requires N =/=Int 0
  claim [false-later-equation]: <k> show(overlap(_)) => done(2) </k>
  claim [true-either-equation]: <k> show(overlap(_)) => done(?N) </k> ensures ?N <=Int 2
  claim [false-runaway]: <k> show(runaway(_)) => done(0) </k>
  claim [false-no-equation]: <k> show(half(N)) => done(?_) </k> requires N ==Int 3
  claim [true-constructor]: <k> paint(mix(C, _)) => yes </k> requires C ==K red
  claim [false-constructor]: <k> paint(C) => no </k> requires C =/=K red
  claim [true-guarded]: <k> guarded(_) => yes </k>
  claim [true-early]: <k> early(_) => yes </k>
  claim [false-late]: <k> late(_) => yes </k>
  claim [true-any-element]: <k> pick(SetItem(1) SetItem(2)) => done(?N) </k> ensures ?N <=Int 2
  claim [false-one-element]: <k> pick(SetItem(1) SetItem(2)) => done(1) </k>
  claim [false-element-of-the-rest]: <k> pick(SetItem(1) _) => done(1) </k>
  claim [true-first]: <k> first(ListItem(1) _) => done(1) </k>
  claim [false-first]: <k> first(_ ListItem(1)) => done(1) </k>
  claim [true-assumed]: <k> assume(N >Int 0) => yes </k> ensures N >=Int 0
  claim [true-fresh]: <k> any => done(?M) </k> ensures ?M >=Int 0
  claim [false-fresh]: <k> any => done(1) </k>
  claim [true-never-ends]: <k> spin => yes </k>
  claim [true-one-path-never-ends]: <k> coin => yes </k> [one-path]
  claim [false-other-path-ends]: <k> coin => yes </k>
  claim [true-passes-through]: <k> count(N) => count(0) </k> requires N >=Int 0
  claim [false-passes-by]: <k> count(N) => count(0) </k> requires N >=Int -1
  claim [false-anywhere]: <k> wrap(N) => done(N) </k>
  claim [true-anywhere]: <k> wrap(_) => done(?N) </k> ensures ?N =/=Int 0
  claim [false-vacuous-by-cases]: <k> show(N) => yes </k> requires overlap(N) ==Int 3
  claim [true-in-any-order]: <k> show(total(SetItem(A:Int) SetItem(B:Int))) => done(A +Int B) </k> requires A <Int B
  claim [false-first-in-order]: <k> show(some(SetItem(A:Int) SetItem(B:Int))) => done(A) </k> requires A =/=Int B
  claim [false-last-in-order]: <k> show(some(SetItem(A:Int) SetItem(B:Int))) => done(B) </k> requires A =/=Int B
  claim [true-worklist]: <k> drain(_) => yes </k>
  claim [false-has-an-element]: <k> pick(S) => done(?_) </k> requires size(S) >Int 0
  claim [true-by-definition]: <k> show(overlap(A) +Int overlap(B)) => done(N) ... </k>
    requires N ==Int (#if A ==Int 0 #then 1 #else 2 #fi) +Int overlap(B)
  claim [false-call-not-made]: <k> show(#if N ==Int 0 #then -1 #else endless(N) #fi) => done(?R) </k>
    ensures ?R >=Int 0
endmodule
