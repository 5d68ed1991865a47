fun x -> x x
