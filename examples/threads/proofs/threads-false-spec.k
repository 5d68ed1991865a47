// Each of these fails in some interleaving.

requires "../threads.md"

module THREADS-FALSE-SPEC
  imports THREADS
  syntax Id ::= "a" [token] | "b" [token] | "m" [token] | "n" [token] | "x" [token] | "turn" [token] | "other" [token]

  // With a lock each, the threads do not exclude one another, and an increment can be lost.
  claim [counter]:
    <threads>
      <thread>
        <name> main </name> <place> start </place>
        <k> spawn other { lock n; x = x + 1; unlock n; }
            lock m; x = x + 1; unlock m; join other;
         => .K
        </k>
      </thread>
    </threads>
    <running> SetItem(main) </running> <locks> .Map </locks>
    <vars> x |-> (X:Int => X +Int 2) </vars>

  // With the locks taken in opposite orders, each thread can be left waiting for the other.
  claim [ordered]:
    <threads>
      <thread>
        <name> main </name> <place> start </place>
        <k> spawn other { lock n; lock m; unlock m; unlock n; }
            lock m; lock n; unlock n; unlock m; join other;
         => .K
        </k>
      </thread>
    </threads>
    <running> SetItem(main) </running> <locks> .Map </locks>

  // If a thread gives the turn away before it raises its flag, both can get in.
  claim [peterson]:
    <threads>
      <thread>
        <name> main </name> <place> start </place>
        <k> spawn other { turn = 1; a = true; while (b && turn == 1) { } x = x + 1; a = false; }
            turn = 0; b = true; while (a && turn == 0) { } x = x + 1; b = false; join other;
         => .K
        </k>
      </thread>
    </threads>
    <running> SetItem(main) </running> <locks> .Map </locks>
    <vars> x |-> (X:Int => X +Int 2) a |-> false b |-> false turn |-> (0 => ?_) </vars>
endmodule
