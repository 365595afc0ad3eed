//! Finds the address at which other devices on the local network reach this machine.

use std::io;
use std::net::{IpAddr, Ipv4Addr};

/// How the interfaces of containers, virtual machines and VPNs are named. A phone is on none.
const VIRTUAL_PREFIXES: [&str; 13] = [
    "docker",
    "br-",
    "veth",
    "virbr",
    "vmnet",
    "vmware",
    "vbox",
    "bridge",
    "cni",
    "podman",
    "lx",
    "tailscale",
    "zt",
];

/// This machine's IPv4 address on the local network, or `None` if it is on no network.
pub fn address() -> io::Result<Option<Ipv4Addr>> {
    let interfaces = if_addrs::get_if_addrs()?;
    let connected = interfaces.iter().filter(|one| one.is_oper_up() && !one.is_p2p());
    Ok(choose(connected.map(|one| (one.name.as_str(), one.ip()))))
}

/// Picks from named addresses: the first private one of a real interface, else its first other one.
fn choose<'a>(addresses: impl Iterator<Item = (&'a str, IpAddr)>) -> Option<Ipv4Addr> {
    let is_virtual =
        |name: &str| VIRTUAL_PREFIXES.iter().any(|prefix| name.to_lowercase().starts_with(prefix));
    addresses
        .filter_map(|(name, ip)| match ip {
            IpAddr::V4(ip) if !is_virtual(name) => Some(ip),
            _ => None,
        })
        .filter(|ip| !ip.is_loopback() && !ip.is_link_local())
        .min_by_key(|ip| !ip.is_private())
}

#[cfg(test)]
mod tests {
    fn choose(addresses: &[(&str, &str)]) -> Option<String> {
        let parsed = addresses.iter().map(|(name, ip)| (*name, ip.parse().unwrap()));
        super::choose(parsed).map(|ip| ip.to_string())
    }

    #[test]
    fn only_an_address_that_a_phone_can_reach_is_chosen() {
        let mut addresses = vec![
            ("lo", "127.0.0.1"),
            ("docker0", "172.17.0.1"),
            ("vEthernet (WSL)", "172.20.0.1"),
            ("eth1", "169.254.3.4"),
            ("wlan0", "fe80::1"),
        ];
        assert_eq!(choose(&addresses), None);
        addresses.push(("eth0", "203.0.113.5"));
        assert_eq!(choose(&addresses).unwrap(), "203.0.113.5");
        addresses.extend([("wlan0", "192.168.1.20"), ("wlan1", "10.0.0.2")]);
        assert_eq!(choose(&addresses).unwrap(), "192.168.1.20");
    }
}
