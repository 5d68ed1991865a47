// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {Shipment} from "./Shipment.sol";

abstract contract Planted is Shipment(address(1), address(2), address(3)) {}

contract CarrierClears is Planted {
    function clear() external override { step(carrier, Stage.Collected, Stage.Cleared); }
}

contract SkipsCustoms is Planted {
    function deliver() external override {
        step(carrier, stage == Stage.Collected ? stage : Stage.Cleared, Stage.Delivered);
    }
}

contract StartsPacked is Planted {
    constructor() { stage = Stage.Packed; }
}

contract BackDoor is Planted {
    fallback() external { stage = Stage.Paid; }
}
