// Counts the ways to place SIZE queens on a board.
letrec safe = (fun c -> (fun d -> (fun [] -> true
  | [q|qs] -> (if q == c || (q == c + d || q + d == c) then false else safe c (d + 1) qs))))
and place = (fun row -> (fun board -> (if row == SIZE then 1 else columns row board 0)))
and columns = (fun row -> (fun board -> (fun c ->
  (if c == SIZE then 0 else ((if safe c 1 board then place (row + 1) (cons c board) else 0) + columns row board (c + 1))))))
in place 0 []
