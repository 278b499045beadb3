//! The flags that choose a transport.

use clap::ValueEnum;
use retick_transport::Transport;

use crate::Route;

/// `--transport` and `--web-port`. They are part of [`Args`](super::Args).
#[derive(clap::Args, Clone, Copy, Debug, Default)]
#[group(skip)]
#[command(about = None, long_about = None)]
pub struct RouteArgs {
    /// How to reach the relay. auto is QUIC, then the WebSocket if that gets no answer
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true, default_value_t)]
    transport: Choice,
    /// The TCP port of the relay's --web [default: the number of its UDP port]
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    web_port: Option<u16>,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
#[value(rename_all = "lower")]
enum Choice {
    #[default]
    Auto,
    Quic,
    WebTransport,
    WebSocket,
}

impl RouteArgs {
    /// `route` as the flags want it.
    pub fn apply(&self, route: Route) -> Route {
        let route = self.web_port.into_iter().fold(route, Route::with_web_port);
        match self.transport {
            Choice::Auto => route,
            Choice::Quic => route.with_transport(Transport::Quic),
            Choice::WebTransport => route.with_transport(Transport::WebTransport),
            Choice::WebSocket => route.with_transport(Transport::WebSocket),
        }
    }
}
