// Sorts a list by insertion, and adds up its squares with a fold.
let rec insert x = fun sorted ->
  match sorted with
    [] -> x :: []
  | y :: rest -> if x <= y then x :: sorted else y :: insert x rest in
let rec fold f = fun start -> fun items ->
  match items with [] -> start | x :: rest -> f x (fold f start rest) in
let numbers = 3 :: 1 :: 4 :: 1 :: 5 :: 9 :: 2 :: 6 :: [] in
(fold insert [] numbers, fold (fun x -> fun sum -> x * x + sum) 0 numbers)
