// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

// Each test fails only for the last member of an enum that a careless reading takes for a comment or a string.
contract Hidden {
    string constant GLOB = "assets/*";
    enum AfterString { A, B, C }
    string constant QUOTED = 'assets/*';
    enum AfterQuote { A, B, C }
    string constant ESCAPED = "\"/*\\";
    enum AfterEscape { A, B, C }
    string constant URL = "file://"; enum AfterSlashes { A, B, C }
    /* it's " */ enum AfterComment { A, /* } */ B, C } /* " it's */

    function test_string(AfterString it) public pure { assert(uint8(it) < 2); }
    function test_quote(AfterQuote it) public pure { assert(uint8(it) < 2); }
    function test_escape(AfterEscape it) public pure { assert(uint8(it) < 2); }
    function test_slashes(AfterSlashes it) public pure { assert(uint8(it) < 2); }
    function test_comment(AfterComment it) public pure { assert(uint8(it) < 2); }
}

contract Exact {
    // enum Pair { A, B, C }
    string constant TEXT = "enum Pair { A, B, C }";
    enum Pair { A, B }

    function test_pair(Pair it) public pure { assert(uint8(it) < 2); }
}
