module BOOK-SPEC
  imports BOOK
  claim [even]: <k> twice(N) => 2 *Int N </k>
  claim [odd]: <k> twice(N) => 2 *Int N +Int 1 </k>
  claim [given]: <k> thrice(0) => 0 </k> [trusted]
endmodule
