const { hostname, port } = new URL(process.env.ETH_RPC_URL);

module.exports = {
  networks: { kite: { host: hostname, port, network_id: "*" } },
  compilers: { solc: { version: process.env.SOLJSON, settings: { evmVersion: "cancun" } } },
};
