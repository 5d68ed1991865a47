// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

// Smaller enums with the names of those in the tests.
library Namesakes {
    enum AfterString { A, B }
    enum AfterQuote { A, B }
    enum AfterEscape { A, B }
    enum AfterSlashes { A, B }
    enum AfterComment { A, B }
}
