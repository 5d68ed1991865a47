module OTHER
endmodule
