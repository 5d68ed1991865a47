requires "nowhere.k"

module MISSING-FILE
endmodule
