// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VeriSol} from "./VeriSol.sol";

/// An ERC20 whose unchecked arithmetic is safe only because the supply is the sum of the balances.
contract Token {
    address public issuer = msg.sender;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 amount);
    event Approval(address indexed owner, address indexed spender, uint256 amount);

    function invariants() private view {
        VeriSol.ContractInvariant(totalSupply == VeriSol.SumMapping(balanceOf));
    }

    function mint(address to, uint256 amount) external {
        VeriSol.Ensures(msg.sender == issuer);
        require(msg.sender == issuer);
        totalSupply += amount;
        unchecked { balanceOf[to] += amount; }
        emit Transfer(address(0), to, amount);
    }

    function burn(uint256 amount) external {
        balanceOf[msg.sender] -= amount;
        unchecked { totalSupply -= amount; }
        emit Transfer(msg.sender, address(0), amount);
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        move(msg.sender, to, amount);
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        VeriSol.Ensures(allowance[from][msg.sender] == VeriSol.Old(allowance[from][msg.sender]) - amount);
        allowance[from][msg.sender] -= amount;
        move(from, to, amount);
        return true;
    }

    function move(address from, address to, uint256 amount) private {
        VeriSol.Ensures(from == to || balanceOf[to] == VeriSol.Old(balanceOf[to]) + amount);
        VeriSol.Modifies(balanceOf, [from, to]);
        balanceOf[from] -= amount;
        unchecked { balanceOf[to] += amount; }
        emit Transfer(from, to, amount);
    }
}
