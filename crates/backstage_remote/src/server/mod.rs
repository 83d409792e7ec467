//! Listens on loopback. Sockets and JSON are the business of its own threads, so no client can
//! hold up a frame.

mod http;
mod mailbox;
mod rpc;

use std::{
    io,
    net::{Ipv4Addr, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use backstage_core::{action::ActionError, asset_folder::AssetFolder};
use backstage_protocol::{Address, AddressBook, Listing, new_token};
use bevy::prelude::*;
use bevy_winit::{EventLoopProxyWrapper, WinitUserEvent};

pub(crate) use mailbox::{Mailbox, Reply, Request};
pub(crate) use rpc::Failure;

use crate::RunFolder;

const MOST_CONNECTIONS: usize = 32;

/// Exists while remote control is on.
#[derive(Resource)]
pub(crate) struct Server {
    shared: Arc<Shared>,
    _listing: Listing,
}

struct Shared {
    address: Address,
    mailbox: Mailbox,
    has_stopped: AtomicBool,
}

/// Where the game listens, with the token of this run. None while remote control is off.
pub fn address(world: &World) -> Option<&Address> {
    Some(&world.get_resource::<Server>()?.shared.address)
}

impl Server {
    pub fn mailbox(&self) -> &Mailbox {
        &self.shared.mailbox
    }

    fn start(world: &World) -> io::Result<Self> {
        let book = match world.get_resource::<RunFolder>() {
            Some(folder) => AddressBook::new(&folder.0),
            None => AddressBook::of_user()?,
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let assets = world.resource::<AssetFolder>().root();
        let folder = assets.parent().unwrap_or(assets);
        let address = Address::new(listener.local_addr()?.port(), new_token()?, folder);
        let _listing = book.list_game(&address)?;
        // For games that only update on input.
        let proxy = (world.get_resource::<EventLoopProxyWrapper>()).map(|it| (**it).clone());
        let wake = move || {
            _ = proxy
                .as_ref()
                .map(|it| it.send_event(WinitUserEvent::WakeUp))
        };
        let shared = Arc::new(Shared {
            address,
            mailbox: Mailbox::new(wake),
            has_stopped: false.into(),
        });
        let served = shared.clone();
        (thread::Builder::new().name("backstage remote".into()))
            .spawn(move || accept(&listener, &served))?;
        Ok(Self { shared, _listing })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.has_stopped.store(true, Relaxed);
        self.shared.mailbox.close();
        // Only a connection ends the wait for one.
        let port = (Ipv4Addr::LOCALHOST, self.shared.address.port).into();
        let _ = TcpStream::connect_timeout(&port, Duration::from_millis(100));
    }
}

fn accept(listener: &TcpListener, shared: &Arc<Shared>) {
    let seats = Arc::new(());
    for stream in listener
        .incoming()
        .take_while(|_| !shared.has_stopped.load(Relaxed))
    {
        match stream {
            Ok(stream) if Arc::strong_count(&seats) > MOST_CONNECTIONS => http::turn_away(stream),
            Ok(stream) => {
                let (shared, seat) = (shared.clone(), seats.clone());
                let _ = thread::Builder::new().spawn(move || {
                    http::serve(stream, &shared.address, |body| {
                        rpc::answer(body, &shared.mailbox)
                    });
                    drop(seat);
                });
            }
            // The process is out of handles.
            Err(_) => thread::sleep(Duration::from_millis(100)),
        }
    }
}

/// Starts or stops the server. Each start has a new port and a new token.
pub(crate) fn switch(world: &mut World, is_on: bool) -> Result<(), ActionError> {
    if !is_on {
        world.remove_resource::<Server>();
    } else if !world.contains_resource::<Server>() {
        let server = Server::start(world).map_err(|error| {
            ActionError::failed(format!("remote control cannot start: {error}"))
        })?;
        info!(
            "Remote control is on, at 127.0.0.1:{}",
            server.shared.address.port
        );
        world.insert_resource(server);
    }
    Ok(())
}
