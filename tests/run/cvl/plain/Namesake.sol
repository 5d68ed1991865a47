// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

enum Gear { Low, High }

contract Namesake {
    Gear public gear;
}
