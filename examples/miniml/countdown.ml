// A million calls in tail position.
let rec count n = fun sum -> if n == 0 then sum else count (n - 1) (sum + n) in
count 1000000 0
