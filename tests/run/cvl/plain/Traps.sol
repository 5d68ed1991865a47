// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

enum Gear { Reverse, Idle, Low, High }

interface Remote {
    function title() external view returns (string memory);
    function both() external view returns (uint256, uint256);
    function tag() external view returns (bytes4);
    function digits() external view returns (uint8);
    function ping() external;
}

library Asker {
    function sender() public view returns (address) {
        return msg.sender;
    }
}

contract Till {
    uint256 public receipts;
    address public clerk;

    function hire(address next) external {
        clerk = next;
    }

    receive() external payable {
        receipts = 1;
    }
}

contract Base {
    uint256 private hidden;
    uint256 private immutable fixedAt = 1;

    function rate() internal pure virtual returns (uint256) { return 1; }
}

contract Traps is Base {
    enum Side { Left, Right }

    uint256 private hidden;
    uint256 private immutable fixedAt = 2;
    uint256 public mark;
    Till till;

    function readTitle(Remote remote) external { mark = bytes(remote.title()).length + 1; }
    function readBoth(Remote remote) external { (mark,) = remote.both(); }
    function readTag(Remote remote) external { mark = uint32(remote.tag()); }
    function readDigits(Remote remote) external { mark = remote.digits(); }
    function rate() internal pure override returns (uint256) { return 2; }
    function rates() external pure returns (uint256) { return 10 * rate() + Base.rate(); }
    function weight(address) internal pure returns (uint256) { return 1; }
    function weight(Remote) internal pure returns (uint256) { return 2; }
    function weights() external pure returns (uint256) { return 10 * weight(address(0)) + weight(Remote(address(0))); }
    function keep(address) external {}
    function keep(uint256 number) external { mark = number; }
    function turn(Side side) external { mark = uint8(side); }
    function put(uint8 number) external { mark = number; }
    function shift(Gear gear) external { mark = uint8(gear); }
    function asker() external view returns (address) { return Asker.sender(); }

    function blink(Remote remote) external {
        mark += 1;
        remote.ping();
        mark -= 1;
    }

    function borrow(address code) external {
        (bool done,) = code.delegatecall("");
        require(done);
    }

    function tip() external {
        (bool done,) = address(till).call{value: 1}("");
        require(done);
    }

    function probe(address other) external returns (bool done, uint256 size) {
        bytes memory output;
        (done, output) = other.call("");
        size = output.length;
    }
}
