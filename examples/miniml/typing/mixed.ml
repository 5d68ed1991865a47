1 :: true :: []
