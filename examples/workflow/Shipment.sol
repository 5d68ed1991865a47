// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

/// Goods go from a seller through a carrier and customs to a buyer, who may dispute them.
contract Shipment {
    enum Stage { Ordered, Packed, Collected, Cleared, Delivered, Disputed, Returned, Refunded, Paid }

    Stage public stage;
    address public buyer = msg.sender;
    address public seller;
    address public carrier;
    address public customs;

    constructor(address seller_, address carrier_, address customs_) {
        (seller, carrier, customs) = (seller_, carrier_, customs_);
    }

    function step(address party, Stage from, Stage to) internal {
        require(msg.sender == party && stage == from);
        stage = to;
    }

    function pack() external { step(seller, Stage.Ordered, Stage.Packed); }
    function collect() external { step(carrier, Stage.Packed, Stage.Collected); }
    function clear() external virtual { step(customs, Stage.Collected, Stage.Cleared); }
    function deliver() external virtual { step(carrier, Stage.Cleared, Stage.Delivered); }
    function accept() external { step(buyer, Stage.Delivered, Stage.Paid); }
    function dispute() external { step(buyer, Stage.Delivered, Stage.Disputed); }
    function takeBack() external { step(carrier, Stage.Disputed, Stage.Returned); }
    function refund() external virtual { step(seller, Stage.Returned, Stage.Refunded); }
}

/// The seller gets the goods back, and is paid as well.
contract BuggyShipment is Shipment {
    constructor(address seller_, address carrier_, address customs_) Shipment(seller_, carrier_, customs_) {}

    function refund() external override { step(seller, Stage.Returned, Stage.Paid); }
}
