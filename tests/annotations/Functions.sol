// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VeriSol} from "../../examples/annotations/VeriSol.sol";

contract Functions {
    enum Mode { Off, On }
    struct Pair { uint128 low; int64 high; }

    uint256 constant LIMIT = 2 ** 8;
    uint256 immutable step;
    uint256 count;
    Mode mode;
    Pair pair;
    mapping(address => uint256) held;

    constructor(uint256 step_) {
        VeriSol.Requires(step_ > 0 && step_ < LIMIT); // proved
        VeriSol.Ensures(count == 0); // proved
        VeriSol.Ensures(count == step_); // violated
        step = step_;
    }

    modifier counted() {
        _;
        count += step;
    }

    function tagged(bytes4 tag) external pure {
        VeriSol.Ensures(VeriSol.Old(tag) == bytes32(tag)); // proved
        VeriSol.Ensures(uint256(VeriSol.Old(tag)) < 2 ** 32); // violated
    }

    function counter() internal view returns (uint256) { return count; }

    function invariants() private view {
        VeriSol.ContractInvariant(0 < step && step < LIMIT); // proved
        VeriSol.ContractInvariant(mode == Mode.Off); // violated
    }

    // A postcondition holds after the modifiers, and does not stop the run if it fails.
    function tick() external counted {
        VeriSol.Ensures(counter() == VeriSol.Old(counter()) + step); // proved
        VeriSol.Ensures(count == VeriSol.Old(count)); // violated
        mode = Mode.On;
    }

    // A parameter has the value that it came with.
    function larger(int8 a, int8 b) external pure returns (int8 most, bool) {
        VeriSol.Ensures(most >= a && most >= b); // proved
        VeriSol.Ensures(most == a); // violated
        if (a > b) return (a, true);
        else a = b;
        most = a;
    }

    // Arithmetic has no bound, so an annotation neither wraps nor reverts.
    function wide(uint256 a, uint256[] memory items) external pure {
        VeriSol.Ensures(a + 1 > a && uint8(a) < 256); // proved
        VeriSol.Ensures(a + 1 <= type(uint256).max); // violated
        VeriSol.Ensures(items[a] == 0 || items.length > a); // proved
    }

    // A conversion wraps, and a shift to the right does not.
    function mean(uint8 a, uint8 b) external pure returns (uint8 sum, uint8 middle) {
        VeriSol.Ensures(sum == uint8(a + b)); // proved
        VeriSol.Ensures(uint8(a + b) >= a); // violated
        VeriSol.Ensures(uint8(a > 0 ? a + b : b) >= a); // violated
        VeriSol.Ensures((a + b) >> 1 == (a + b) / 2); // proved
        VeriSol.Ensures(middle == (a + b) >> 1); // violated
        unchecked { sum = a + b; }
        middle = sum >> 1;
    }

    function half(uint256 a) public pure returns (uint256) {
        VeriSol.Requires(a % 2 == 0); // proved
        assert(a / 2 * 2 == a); // proved
        return a / 2;
    }

    function third(uint256 a) public pure returns (uint256) {
        VeriSol.Requires(a % 3 == 0); // violated
        return a / 3;
    }

    function both(uint64 a) external pure returns (uint256) {
        return half(2 * uint256(a)) + third(a);
    }

    function pack(uint128 low, int64 high) external {
        VeriSol.Ensures(pair.low == low && pair.high == high); // proved
        VeriSol.Ensures(pair.high >= 0); // violated
        pair = Pair(low, high);
    }

    function give(address to, uint256 amount) external {
        VeriSol.Modifies(held, [to]); // proved
        VeriSol.Modifies(held, [msg.sender]); // violated
        uint256 doubled = 2 * amount;
        held[to] += doubled;
        assert(VeriSol.SumMapping(held) == VeriSol.Old(VeriSol.SumMapping(held)) + doubled); // proved
        assert(held[to] == VeriSol.Old(held[to]) + amount); // violated
    }

    // Each call has old values of its own.
    function nest(bool isOuter) public {
        VeriSol.Ensures(count == VeriSol.Old(count) + (isOuter ? 2 : 1)); // proved
        count += 1;
        if (isOuter) nest(false);
    }

    function never() external pure {
        VeriSol.Ensures(false); // vacuous
        revert();
    }
}
