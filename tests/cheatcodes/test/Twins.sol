// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Vm} from "./Vm.sol";

/// Each test has one place that is right in a contract named `*True`, and wrong in its twin `*False`.
abstract contract Twins {
    Vm internal constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    address internal constant ALICE = address(0xA11CE);
    address internal constant BOB = address(0xB0B);

    Target internal target;

    function setUp() public virtual {
        target = new Target();
    }

    function twin() internal pure virtual returns (bool) {
        return false;
    }

    /// Holds in the true contract, and must be reached in the false one.
    function claim(bool condition) internal pure {
        assert(condition != twin());
    }

    /// `x`, or something else in the twin.
    function skewed(uint256 x) internal pure returns (uint256) {
        return twin() ? x ^ 1 : x;
    }

    function skewed(address a) internal pure returns (address) {
        return address(uint160(skewed(uint160(a))));
    }

    /// An address that is free to be given code, storage or wei.
    function spare(uint32 x) internal pure returns (address) {
        return address(uint160(x) + 2 ** 40);
    }
}

contract Target {
    error Refused(uint256 code);

    event Moved(address indexed from, uint256 indexed id, uint256 amount);
    event Noted(uint256 value);
    event Whispered(uint256 indexed value) anonymous;

    uint256 public value;
    address public creator = msg.sender;

    function set(uint256 x) external payable {
        value = x;
    }

    function double(uint128 x) external payable returns (uint256) {
        return 2 * uint256(x);
    }

    function callers() external payable returns (address sender, address origin) {
        return (msg.sender, tx.origin);
    }

    function self() external view returns (address, address) {
        return (address(this), msg.sender);
    }

    function relay(address to, bytes calldata data) external returns (bytes memory out) {
        bool ok;
        (ok, out) = to.call(data);
        if (!ok) {
            assembly {
                revert(add(out, 32), mload(out))
            }
        }
    }

    function refuse(uint256 code) external pure returns (uint256) {
        revert Refused(code);
    }

    function refuseIf(bool condition) external pure {
        require(!condition, "no");
    }

    function move(uint256 id, uint256 amount) external {
        emit Moved(msg.sender, id, amount);
    }

    function note(uint256[3] calldata values) external {
        emit Noted(values[0]);
        emit Noted(values[1]);
        emit Noted(values[2]);
    }

    function whisper(uint256 x) external {
        emit Whispered(x);
    }
}
