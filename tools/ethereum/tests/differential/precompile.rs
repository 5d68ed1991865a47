//! Generates calls to precompiles. Inputs are well formed but for the odd wrong byte or length. Points of
//! curves come from calls to other precompiles.

use alloy_primitives::{B256, U256, hex};
use revm::bytecode::opcode::{CALL, MSTORE8};

use crate::program::{SCRATCH, Writer};
use crate::scenario::sign;

/// Where the output goes, between the other results and the input.
const OUTPUT: usize = 1024;

/// The generator of BN254's second group.
const BN254_G2: [u8; 128] = hex!(
    "198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2"
    "1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed"
    "090689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b"
    "12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa"
);

/// The generator of BLS12-381's first group, compressed. It commits to the polynomial that is 1 everywhere.
const COMMITMENT: [u8; 48] =
    hex!("97f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb");

/// A hash, its signature and the key, from appendix A.2.5 of RFC 6979.
const P256_SIGNED: [u8; 160] = hex!(
    "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf"
    "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716"
    "f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8"
    "60fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29fb6"
    "7903fe1008b8bc99a41ae9e95628bc64f2f1b20c2d7e9f5177a3c294d4462299"
);

/// A piece of an input.
#[derive(Clone)]
enum Part {
    Bytes(Vec<u8>),
    /// The first so many bytes that a precompile gives for an input.
    Answer {
        address: usize,
        input: Vec<u8>,
        size: usize,
    },
}

fn word(word: U256) -> Part {
    Part::Bytes(word.to_be_bytes_vec())
}

impl Writer<'_> {
    pub fn call_precompile(&mut self) {
        let address = self.dice.pick(&[1, 2, 3, 4, 5, 5, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 256]);
        let mut end = SCRATCH;
        for part in self.parts(address) {
            end += self.place(end, part);
        }
        // A blob's hash starts with its version.
        if address == 10 {
            self.apply(MSTORE8, &[SCRATCH, 1]);
        }
        if self.dice.one_in(5) {
            let spoilt = [self.dice.random.usize(SCRATCH..=end), self.dice.random.usize(..256)];
            self.apply(MSTORE8, &spoilt);
        }
        let size = end - SCRATCH;
        let size = self.dice.mostly(size, &[0, size.saturating_sub(1), size + 1, size / 2]);
        let (gas, value) = (self.dice.mostly(400_000, &[0, 499, 500, 3000, 6899]), self.dice.mostly(0, &[1]));
        self.apply(CALL, &[gas, address, value, SCRATCH, size, OUTPUT, SCRATCH - OUTPUT]);
        self.keep();
    }

    /// Writes a part to memory, and gives its size.
    fn place(&mut self, start: usize, part: Part) -> usize {
        match part {
            Part::Bytes(bytes) => {
                self.write(start, &bytes);
                bytes.len()
            }
            Part::Answer { address, input, size } => {
                self.write(start, &input);
                self.apply(CALL, &[50_000, address, 0, start, input.len(), start, size]);
                self.keep();
                size
            }
        }
    }

    fn parts(&mut self, address: usize) -> Vec<Part> {
        let rows = self.dice.pick(&[1, 2, 2, 3]);
        match address {
            1 => {
                let hash = self.dice.word();
                let (parity, r, s) = sign(0, B256::from(hash));
                [hash, U256::from(27 + parity), r, s].map(word).into()
            }
            5 => self.power(),
            6 => vec![self.bn254_point(), self.bn254_point()],
            7 => vec![self.bn254_point(), word(self.dice.word())],
            8 => (0..rows).flat_map(|_| [self.bn254_point(), Part::Bytes(BN254_G2.into())]).collect(),
            9 => {
                let (rounds, last) = (self.dice.random.u8(..30), self.dice.pick(&[0, 0, 1, 1, 2]));
                vec![Part::Bytes([vec![0, 0, 0, rounds], self.dice.bytes(208), vec![last]].concat())]
            }
            10 => {
                let hash = Part::Answer { address: 2, input: COMMITMENT.into(), size: 32 };
                let points = Part::Bytes([&COMMITMENT[..], &[0xc0], &[0; 47]].concat());
                vec![hash, word(self.dice.word()), word(U256::ONE), points]
            }
            11 | 13 => vec![self.bls_point(address / 13 + 1), self.bls_point(address / 13 + 1)],
            12 | 14 => {
                (0..rows).flat_map(|_| [self.bls_point(address / 14 + 1), word(self.dice.word())]).collect()
            }
            15 => (0..rows).flat_map(|_| [self.bls_point(1), self.bls_point(2)]).collect(),
            16 | 17 => vec![Part::Bytes(self.bls_element(address - 15))],
            256 => vec![Part::Bytes(P256_SIGNED.into())],
            _ => vec![Part::Bytes(self.dice.several(100, |dice| dice.random.u8(..)))],
        }
    }

    /// The sizes are near those at which the price changes its formula.
    fn power(&mut self) -> Vec<Part> {
        let sizes: [usize; 3] = [(); 3].map(|()| {
            let usual = self.dice.pick(&[0, 1, 8, 9, 31, 32, 33, 40, 64, 65, 130]);
            self.dice.mostly(usual, &[1024, 1025])
        });
        let numbers = sizes.map(|size| {
            let zeros = self.dice.pick(&[0, 0, size / 2, size.saturating_sub(1), size]);
            Part::Bytes([vec![0; zeros], self.dice.bytes(size - zeros)].concat())
        });
        sizes.map(|size| word(U256::from(size))).into_iter().chain(numbers).collect()
    }

    fn bn254_point(&mut self) -> Part {
        let input =
            [U256::ONE, U256::from(2), self.dice.word()].map(|number| number.to_be_bytes_vec()).concat();
        Part::Answer { address: 7, input, size: 64 }
    }

    /// An element of the field that the first or the second group is over.
    fn bls_element(&mut self, group: usize) -> Vec<u8> {
        (0..group)
            .flat_map(|_| [vec![0; 16], vec![self.dice.random.u8(..0x1c)], self.dice.bytes(47)].concat())
            .collect()
    }

    fn bls_point(&mut self, group: usize) -> Part {
        let (size, mut outside) = (128 * group, vec![0; 128 * group]);
        // (0, 2) is on the first curve, though not in its group.
        outside[127] = 2;
        match self.dice.random.u8(..12) {
            0 => Part::Bytes(vec![0; size]),
            1 => Part::Bytes(outside),
            _ => Part::Answer { address: 15 + group, input: self.bls_element(group), size },
        }
    }
}
