if 1 < 2 then [] else y
