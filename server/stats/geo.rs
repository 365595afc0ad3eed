//! Finds the region of an IP address, and names regions. Nothing here leaves the process.

use std::borrow::Cow;
use std::collections::HashMap;
use std::net::IpAddr;
use std::path::Path;

use anyhow::Context;
use maxminddb::{Reader, path};

use crate::bundle::Files;
use crate::domain::normalize_line;
use crate::domain::telemetry::UNKNOWN;

const MAX_DIVISION_LENGTH: usize = 60;

pub struct Geo {
    /// Absent only when `FSB_WEB_DIR` names a folder without one.
    reader: Option<Reader<Cow<'static, [u8]>>>,
    /// By language, then by country code.
    names: HashMap<String, HashMap<String, String>>,
}

impl Geo {
    pub fn open(files: &Files, configured: Option<&Path>) -> anyhow::Result<Self> {
        let reader = match configured {
            Some(file) => {
                let read = || anyhow::Ok(Reader::from_source(Cow::Owned(std::fs::read(file)?))?);
                Some(read().context("FSB_GEO_DATABASE must name a readable .mmdb file")?)
            }
            None => files.bytes("data/countries.mmdb").map(Reader::from_source).transpose()?,
        };
        let names =
            files.bytes("data/country-names.json").map(|json| serde_json::from_slice(&json));
        Ok(Self { reader, names: names.transpose()?.unwrap_or_default() })
    }

    /// A country's code, with its state or province after a dash if the database has that.
    pub fn region(&self, ip: IpAddr) -> String {
        let Some(Ok(found)) = self.reader.as_ref().map(|reader| reader.lookup(ip.to_canonical()))
        else {
            return UNKNOWN.to_owned();
        };
        let text = |path: &[_]| {
            found.decode_path::<String>(path).ok().flatten().filter(|text| !text.is_empty())
        };
        // The layouts of ip-location-db, and of MaxMind and DB-IP themselves.
        let country = text(&path!["country_code"]).or_else(|| text(&path!["country", "iso_code"]));
        let division = text(&path!["subdivisions", 0, "iso_code"])
            .or_else(|| text(&path!["subdivisions", 0, "names", "en"]))
            .or_else(|| text(&path!["state1"]));
        match (country.filter(|code| code != "ZZ"), division) {
            (Some(country), Some(division)) => {
                format!("{country}-{}", normalize_line(&division, MAX_DIVISION_LENGTH))
            }
            (Some(country), None) => country,
            (None, _) => UNKNOWN.to_owned(),
        }
    }

    pub fn name(&self, region: &str, language: &str) -> Option<String> {
        let (country, division) =
            region.split_once('-').map_or((region, None), |(a, b)| (a, Some(b)));
        let name = self.names.get(language)?.get(country)?;
        Some(division.map_or(name.clone(), |division| format!("{division}, {name}")))
    }
}
