// Claims about two threads, for every way in which their steps can interleave.

requires "../threads.md"

module THREADS-SPEC
  imports THREADS
  syntax Id ::= "a" [token] | "b" [token] | "m" [token] | "n" [token] | "x" [token] | "turn" [token] | "other" [token]

  // Under a lock, two increments add two.
  claim [counter]:
    <threads>
      <thread>
        <name> main </name> <place> start </place>
        <k> spawn other { lock m; x = x + 1; unlock m; }
            lock m; x = x + 1; unlock m; join other;
         => .K
        </k>
      </thread>
    </threads>
    <running> SetItem(main) </running> <locks> .Map </locks>
    <vars> x |-> (X:Int => X +Int 2) </vars>

  // Threads that take their locks in one order never deadlock.
  claim [ordered]:
    <threads>
      <thread>
        <name> main </name> <place> start </place>
        <k> spawn other { lock m; lock n; unlock n; unlock m; }
            lock m; lock n; unlock n; unlock m; join other;
         => .K
        </k>
      </thread>
    </threads>
    <running> SetItem(main) </running> <locks> .Map </locks>

  // Peterson's algorithm protects the increments as a lock would.
  claim [peterson]:
    <threads>
      <thread>
        <name> main </name> <place> start </place>
        <k> spawn other { a = true; turn = 1; while (b && turn == 1) { } x = x + 1; a = false; }
            b = true; turn = 0; while (a && turn == 0) { } x = x + 1; b = false; join other;
         => .K
        </k>
      </thread>
    </threads>
    <running> SetItem(main) </running> <locks> .Map </locks>
    <vars> x |-> (X:Int => X +Int 2) a |-> false b |-> false turn |-> (0 => ?_) </vars>
endmodule
