//! Actions that take several frames.
//!
//! Such an action checks its parameters, queues a job and returns `{"job": N}`. A remote client is
//! answered when the job is done, and other callers ask `job.result`. Jobs run one at a time.

use std::{
    collections::VecDeque,
    mem,
    pin::Pin,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, RecvTimeoutError},
    },
    task::{Context, Poll, Waker},
    thread,
    time::Duration,
};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Caller, Effect},
    guard,
    schedule::EditorLate,
    sleep, state,
};
use bevy::{
    platform::cell::SyncCell, prelude::*, tasks::futures_lite::future, window::RequestRedraw,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

const MOST_WAITING: usize = 32;
const MOST_RESULTS: usize = 8;
/// A frame that takes longer than this will not miss a time slice.
const LONGEST_HOLD: Duration = Duration::from_millis(20);

pub(crate) type Outcome = Result<Value, ActionError>;
type Ending = Box<dyn FnOnce(&mut World, Outcome) + Send>;

/// A job's hold on the world. While the job is polled, the game's world is swapped in here.
#[derive(Clone, Default)]
pub(crate) struct Turn(Arc<Mutex<World>>);

impl Turn {
    fn world(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with<R>(&self, work: impl FnOnce(&mut World) -> R) -> R {
        work(&mut self.world())
    }

    /// Lets one frame pass.
    pub async fn next_frame(&self) {
        future::yield_now().await;
    }

    /// Does long work on another thread, while frames pass.
    pub async fn aside<R: Send + 'static>(
        &self,
        work: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, ActionError> {
        let (hold, frame_end) = mpsc::channel();
        self.with(|world| world.resource_mut::<Jobs>().holds.push(hold));
        // On few cores it would take one from the game's frame, which a new thread does for a whole
        // time slice, whatever its priority.
        let politely = move || {
            // Elsewhere this would slow the whole process.
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(10);
            let _ = frame_end.recv_timeout(LONGEST_HOLD);
            work()
        };
        self.aside_after(Duration::ZERO, politely).await
    }

    /// The same for work that is nearly always short. The frame waits for it as long as `patience`.
    pub async fn aside_after<R: Send + 'static>(
        &self,
        patience: Duration,
        work: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, ActionError> {
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || sender.send(guard::catch(work)))
            .map_err(ActionError::failed)?;
        let mut answer = receiver.recv_timeout(patience);
        while let Err(RecvTimeoutError::Timeout) = answer {
            self.next_frame().await;
            answer = receiver.recv_timeout(Duration::ZERO);
        }
        let result = answer.map_err(|_| ActionError::failed("a thread has panicked"))?;
        result.map_err(ActionError::failed)
    }
}

struct Job {
    number: u64,
    caller: Caller,
    future: SyncCell<Pin<Box<dyn Future<Output = Outcome> + Send>>>,
    ending: Option<SyncCell<Ending>>,
}

#[derive(Resource, Default)]
pub(crate) struct Jobs {
    queue: VecDeque<Job>,
    /// Those that nobody waited for.
    results: VecDeque<(u64, Outcome)>,
    count: u64,
    /// Made for the first job.
    turn: Option<Turn>,
    /// Each keeps a thread waiting until it is dropped, at the end of the frame.
    holds: Vec<mpsc::Sender<()>>,
}

impl Jobs {
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    /// The number of the latest.
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn when_done(
        &mut self,
        number: u64,
        ending: impl FnOnce(&mut World, Outcome) + Send + 'static,
    ) {
        if let Some(job) = self.queue.iter_mut().find(|it| it.number == number) {
            job.ending = Some(SyncCell::new(Box::new(ending)));
        }
    }
}

pub(crate) fn start<F>(world: &mut World, job: impl FnOnce(Turn) -> F) -> Outcome
where
    F: Future<Output = Outcome> + Send + 'static,
{
    let caller = Caller::of(world);
    let jobs = world.resource_mut::<Jobs>().into_inner();
    if jobs.queue.len() >= MOST_WAITING {
        return Err(ActionError::failed(
            "too many calls are waiting; try again later",
        ));
    }
    jobs.count += 1;
    let future = Box::pin(job(jobs.turn.get_or_insert_default().clone()));
    jobs.queue.push_back(Job {
        number: jobs.count,
        caller,
        future: SyncCell::new(future),
        ending: None,
    });
    Ok(json!({ "job": jobs.count }))
}

/// Takes the first job as far as it gets in this frame.
pub(crate) fn advance(world: &mut World) {
    let jobs = world.resource_mut::<Jobs>().into_inner();
    let Some((mut job, turn)) = jobs.queue.pop_front().zip(jobs.turn.clone()) else {
        return;
    };
    // So that the editor's cameras draw, and are hidden from the game.
    state::keep_awake(world);
    world.write_message(RequestRedraw);
    let polled = job.caller.lend(world, |world| {
        mem::swap(world, &mut turn.world());
        let mut context = Context::from_waker(Waker::noop());
        let polled = guard::catch(|| job.future.get().as_mut().poll(&mut context));
        mem::swap(world, &mut turn.world());
        polled
    });
    let outcome = match polled {
        Ok(Poll::Pending) => return world.resource_mut::<Jobs>().queue.push_front(job),
        Ok(Poll::Ready(outcome)) => outcome,
        Err(panic) => {
            world.insert_resource(guard::LastPanic(panic.clone()));
            Err(ActionError::failed(panic))
        }
    };
    if let Some(ending) = job.ending {
        return SyncCell::to_inner(ending)(world, outcome);
    }
    let results = &mut world.resource_mut::<Jobs>().into_inner().results;
    results.push_front((job.number, outcome));
    results.truncate(MOST_RESULTS);
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ResultParams {
    /// The number that an action has returned.
    job: u64,
}

fn result(world: &mut World, ResultParams { job }: ResultParams) -> Outcome {
    let jobs = world.resource::<Jobs>();
    match jobs.results.iter().find(|it| it.0 == job) {
        Some((_, outcome)) => Ok(json!({ "done": true, "result": outcome.clone()? })),
        None if jobs.queue.iter().any(|it| it.number == job) => Ok(json!({ "done": false })),
        None => Err(ActionError::failed(format!(
            "job {job} is unknown; only the results of the last {MOST_RESULTS} are kept"
        ))),
    }
}

/// An action for programs.
pub(crate) fn action<P: serde::de::DeserializeOwned + JsonSchema + 'static>(
    (id, label): (&str, &str),
    effect: Effect,
    handler: fn(&mut World, P) -> Outcome,
) -> Action {
    Action::new(id, label, handler)
        .effect(effect)
        .for_programs()
}

pub(crate) fn plugin(app: &mut App) {
    sleep::wake_if(app, |world| !world.resource::<Jobs>().is_idle());
    app.add_systems(EditorLate, |mut jobs: ResMut<Jobs>| jobs.holds.clear());
    app.init_resource::<Jobs>().add_action(
        action(("job.result", "Result of a job"), Effect::Reads, result).description(
            "Returns whether an action that takes several frames is `done`, and its `result`",
        ),
    );
}
