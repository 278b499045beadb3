//! The texts that the player types.

use std::fmt::Display;
use std::net::Ipv4Addr;
use std::str::FromStr;

use retick_connection::{Address, Name, Password};

/// What a gamepad's shoulder buttons run through.
const PAD_LETTERS: &str = "abcdefghijklmnopqrstuvwxyz0123456789.:-_ ABCDEFGHIJKLMNOPQRSTUVWXYZ[]/";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Field {
    Name,
    Address,
    /// Where peers meet.
    Server,
    Room,
    Port,
    /// For a room that this player creates.
    NewPassword,
    /// For a room that has asked.
    Password,
}

impl Field {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Name => "Name",
            Self::Address => "Address",
            Self::Server => "Server",
            Self::Room => "Room",
            Self::Port => "Port",
            Self::NewPassword | Self::Password => "Password",
        }
    }

    /// What an empty field stands for.
    pub(crate) fn placeholder(self) -> &'static str {
        match self {
            Self::Name => "a guest",
            Self::Address => "host or host:port",
            Self::Server => "host, or a ws:// URL",
            Self::Room => "default",
            Self::Port => "40000",
            Self::NewPassword => "none",
            Self::Password => "",
        }
    }

    fn max_bytes(self) -> usize {
        match self {
            Self::Name | Self::Room => 64,
            Self::Address | Self::Server | Self::Port | Self::NewPassword | Self::Password => 260,
        }
    }
}

/// It holds passwords, so it has no `Debug`.
#[derive(Default)]
pub(super) struct Texts([String; 7]);

impl Texts {
    pub(super) fn get(&self, field: Field) -> &str {
        &self.0[field as usize]
    }

    pub(super) fn set(&mut self, field: Field, text: &str) {
        self.0[field as usize].clear();
        text.chars().for_each(|letter| self.push(field, letter));
    }

    pub(super) fn shown(&self, field: Field) -> String {
        match field {
            Field::NewPassword | Field::Password => "•".repeat(self.get(field).chars().count()),
            _ => self.get(field).to_owned(),
        }
    }

    pub(super) fn push(&mut self, field: Field, letter: char) {
        let text = &mut self.0[field as usize];
        if !letter.is_control() && text.len() + letter.len_utf8() <= field.max_bytes() {
            text.push(letter);
        }
    }

    pub(super) fn pop(&mut self, field: Field) -> Option<char> {
        self.0[field as usize].pop()
    }

    /// Turns the last letter into the next or the one before.
    pub(super) fn spin(&mut self, field: Field, by: isize) {
        let at = self.pop(field).and_then(|letter| PAD_LETTERS.find(letter));
        let next = at.map_or(0, |at| crate::choices::turned(at, by, PAD_LETTERS.len()));
        self.push(field, PAD_LETTERS.as_bytes()[next].into());
    }

    pub(super) fn name(&self, field: Field) -> Result<Option<Name>, String> {
        self.parsed(field)
    }

    pub(super) fn address(&self) -> Result<Address, String> {
        self.parsed(Field::Address)?.ok_or_else(|| "type the address that the host gave you".into())
    }

    pub(super) fn server(&self) -> Result<String, String> {
        let url = self.get(Field::Server).trim();
        if url.is_empty() {
            return Err("type the address of a signalling server".into());
        }
        #[cfg(not(target_family = "wasm"))]
        crate::desktop::check_signalling_server(url)?;
        Ok(url.to_owned())
    }

    /// A bare port is on all interfaces.
    pub(super) fn bind(&self) -> Result<Option<Address>, String> {
        let text = self.get(Field::Port).trim();
        if text.is_empty() || text.parse::<Ipv4Addr>().is_ok() || text.contains(':') {
            return self.parsed(Field::Port);
        }
        let port = text.parse().map_err(|_| format!("{text:?} is not a port from 0 to 65535"))?;
        Ok(Some(Address::all_interfaces(port)))
    }

    pub(super) fn password(&self, field: Field) -> Option<Password> {
        Some(self.get(field)).filter(|text| !text.is_empty()).map(Password::new)
    }

    fn parsed<T: FromStr<Err: Display>>(&self, field: Field) -> Result<Option<T>, String> {
        let text = Some(self.get(field).trim()).filter(|text| !text.is_empty());
        text.map(str::parse).transpose().map_err(|error: T::Err| error.to_string())
    }
}
