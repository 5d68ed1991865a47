// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

contract Bank {
    uint256 public held;
    uint256 public owed;
    uint256[] list;
    address public owner;
    bool public paused;

    event Paid(address indexed to);

    function lend(address to) external {
        held -= 1;
        (bool done,) = to.call(abi.encodeWithSignature("receiveLoan()"));
        require(done);
        held += 1;
    }

    function relay(address to, bytes calldata data) external returns (bool done) {
        (done,) = to.call(data);
    }

    function borrow(address code) external {
        (bool done,) = code.delegatecall("");
        require(done);
    }

    function send(address to, uint256 amount) external {
        (bool done,) = to.call{value: amount}(abi.encodeWithSignature("take()"));
        require(done);
        emit Paid(to);
    }

    function push(uint256 item) external {
        list.push(item);
    }

    function item(uint256 index) external view returns (uint256) {
        return list[index];
    }

    function pause(bool value) external {
        paused = value;
    }

    function own(address[] calldata candidates) external {
        owner = candidates[0];
    }

    function set(uint256) external {}

    function set(uint256 amount, bool) external {
        owed = amount;
    }
}
