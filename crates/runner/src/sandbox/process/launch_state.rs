//! One launch as its launcher sees it: events in, and what to do next out.

use std::time::Duration;

use super::capture::Capture;
use super::{Denials, End, Ended, Reading, Room};
use crate::judge::{Cost, Limit, Limits, Usage, exceeded, is_worth_a_proof};
use crate::sandbox::os::{Counts, Sample};

/// How long output is awaited from a process that could not be ended.
const OUTPUT_WAIT: Duration = Duration::from_secs(1);
/// A process that gains so many bytes in a second of work is on its way to the limit on memory.
const FAST_GROWTH: u64 = 32 << 20;
/// A proof is tried at these samples past the limit on steps. It begins wherever the thread happens
/// to be, and may do better at another place.
const SAMPLES_WITH_A_PROOF: [usize; 5] = [1, 5, 100, 400, 1600];

pub(super) enum Event {
    Output(Vec<u8>),
    OutputClosed,
    /// The first process has ended, or could not be started.
    Exited(End),
    /// What its processes are doing, and what their woven code has counted.
    Sampled(Sample, Counts),
    /// Its process is in a loop that it can never leave.
    ProvedEndless,
    /// The audit has ended or died.
    Abandoned,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Next {
    Wait,
    /// End its processes, and go on waiting.
    Kill,
    Done,
}

pub(super) struct LaunchState<'a> {
    limits: Limits,
    stop_on: Option<&'a str>,
    interval: Duration,
    pub(super) capture: Capture,
    pub(super) room: Room,
    pub(super) denials: Denials,
    cost: Cost,
    end: Option<End>,
    exited_at: Option<Duration>,
    last_output_at: Duration,
    /// Its cost when it last printed anything, or had done another second of work.
    last_active: Cost,
    is_output_closed: bool,
    is_abandoned: bool,
    /// Its size and processor time at the last leap in memory.
    last_growth: (u64, f64),
    stalled_at: Option<u64>,
    is_worth_a_proof: bool,
    samples_past_steps: usize,
}

impl<'a> LaunchState<'a> {
    /// `interval` is the time between two samples.
    pub(super) fn new(limits: Limits, reading: &'a Reading, interval: Duration) -> Self {
        Self {
            limits,
            stop_on: if let Reading::Until(text) = reading { Some(text) } else { None },
            interval,
            capture: Capture::new(!matches!(reading, Reading::All | Reading::Live)),
            room: Room::default(),
            denials: Denials::default(),
            cost: Cost::default(),
            end: None,
            exited_at: None,
            last_output_at: Duration::ZERO,
            last_active: Cost::default(),
            is_output_closed: false,
            is_abandoned: false,
            last_growth: (0, 0.0),
            stalled_at: None,
            is_worth_a_proof: false,
            samples_past_steps: 0,
        }
    }

    /// It has printed its marker, and is still running.
    pub(super) fn is_waiting(&self) -> bool {
        self.end == Some(End::Stopped) && self.exited_at.is_none() && !self.is_abandoned
    }

    /// Whether to look for a proof of a hang before the next sample.
    pub(super) fn takes_a_proof(&mut self) -> bool {
        if !self.is_worth_a_proof || self.end.is_some() {
            return false;
        }
        self.samples_past_steps += 1;
        SAMPLES_WITH_A_PROOF.contains(&self.samples_past_steps)
    }

    /// Its processes are to be ended, whatever they do.
    pub(super) fn stop(&mut self) {
        self.end = Some(End::Stopped);
    }

    /// `now` counts from the start of the launch.
    pub(super) fn on(&mut self, event: Event, now: Duration) -> Next {
        match event {
            Event::Output(_) if self.end == Some(End::Stopped) => {}
            Event::Output(chunk) => {
                self.last_output_at = now;
                self.last_active = self.cost;
                // Even after it has exited, so that the outcome does not depend on a race.
                if self.capture.push(&chunk, self.stop_on) {
                    self.end = Some(End::Stopped);
                }
            }
            Event::OutputClosed => self.is_output_closed = true,
            Event::Exited(end) => {
                self.end.get_or_insert(end);
                self.exited_at = Some(now);
            }
            Event::Sampled(_, _) if self.end.is_some() => {}
            Event::Sampled(sample, counts) => {
                let usage = self.add(&sample, counts, now);
                self.end = exceeded(&usage, &self.limits).map(End::Exceeded);
                self.is_worth_a_proof = is_worth_a_proof(&usage, &self.limits);
            }
            Event::ProvedEndless => self.end = Some(End::Exceeded(Limit::Endless)),
            Event::Abandoned => (self.is_abandoned, self.end) = (true, Some(End::Stopped)),
        }
        match self.exited_at {
            Some(at) if self.is_output_closed || now > at + OUTPUT_WAIT => Next::Done,
            None if self.end.is_some() => Next::Kill,
            _ => Next::Wait,
        }
    }

    fn add(&mut self, sample: &Sample, counts: Counts, now: Duration) -> Usage {
        let cost = &mut self.cost;
        cost.steps = counts.steps;
        cost.cpu = sample.cpu_seconds;
        cost.peak = cost.peak.max(sample.largest);
        // What was sent may have gone to a pipe, and a disk may have lost its room to others. Only
        // both together show a file in a file system that is kept in memory.
        let in_memory = sample.sent.min(self.room.lost());
        cost.written = cost.written.max(sample.stored).max(in_memory);
        if sample.is_asleep {
            cost.asleep += self.interval.as_secs_f64();
        }
        if cost.cpu > self.last_active.cpu + 1.0 {
            self.last_active = *cost;
        }
        if sample.largest > self.last_growth.0 + FAST_GROWTH {
            self.last_growth = (sample.largest, sample.cpu_seconds);
        }
        let stalled_before = std::mem::replace(&mut self.stalled_at, sample.stalled_at);
        Usage {
            cost: *cost,
            repeats: counts.repeats,
            wall: now.as_secs_f64(),
            silent: now.saturating_sub(self.last_output_at).as_secs_f64(),
            idle: cost.asleep - self.last_active.asleep,
            watches_files: sample.watches_files,
            user_cpu: sample.user_seconds,
            largest: sample.largest,
            total: sample.total,
            is_growing: sample.cpu_seconds < self.last_growth.1 + 1.0,
            is_deadlocked: stalled_before.is_some() && stalled_before == sample.stalled_at,
        }
    }

    /// `None` if the audit went away meanwhile.
    pub(super) fn finish(self, cpu: f64, steps: u64, left_in_temp: Vec<String>) -> Option<Ended> {
        if self.is_abandoned {
            return None;
        }
        let end = self.end?;
        Some(Ended {
            end,
            left_in_temp,
            room: self.room,
            denials: self.denials,
            output: self.capture.text(),
            cost: Cost { cpu, steps, ..self.cost },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What it says to do after each event, a second apart, and how the launch ended.
    fn play<const N: usize>(
        limits: Limits,
        reading: Reading,
        events: [Event; N],
    ) -> (Vec<Next>, Option<End>) {
        let mut state = LaunchState::new(limits, &reading, Duration::from_secs(1));
        let answers = (1..).zip(events).map(|(at, event)| state.on(event, Duration::from_secs(at)));
        (answers.collect(), state.finish(0.0, 0, Vec::new()).map(|ended| ended.end))
    }

    fn asleep(stalled_at: Option<u64>) -> Event {
        Event::Sampled(
            Sample { is_asleep: true, stalled_at, ..Sample::default() },
            Counts::default(),
        )
    }

    #[test]
    fn the_marker_ends_a_launch_even_if_it_is_read_after_the_exit() {
        let events =
            [Event::Exited(End::Exit(101)), Event::Output(b"FAILED".into()), Event::OutputClosed];
        let played = play(Limits::default(), Reading::Until("FAILED".into()), events);
        assert_eq!(played, (vec![Next::Wait, Next::Wait, Next::Done], Some(End::Stopped)));
    }

    #[test]
    fn a_limit_is_the_cause_and_not_the_signal_that_enforces_it() {
        let limits = Limits { asleep: Some(1.5), ..Limits::default() };
        let events =
            [asleep(None), asleep(None), Event::Exited(End::Signal(9)), Event::OutputClosed];
        let (answers, end) = play(limits, Reading::All, events);
        assert_eq!(answers, [Next::Wait, Next::Kill, Next::Wait, Next::Done]);
        assert_eq!(end, Some(End::Exceeded(Limit::Waiting)));
    }

    #[test]
    fn output_or_work_shows_that_a_launch_is_not_idle() {
        let limits = Limits { idle: Some(2.5), watching: Some(1.5), ..Limits::default() };
        let rest = |cpu_seconds, watches_files| {
            let sample =
                Sample { is_asleep: true, cpu_seconds, watches_files, ..Sample::default() };
            Event::Sampled(sample, Counts::default())
        };
        let end = |events: [Event; 4]| play(limits, Reading::All, events).1;
        let print = || Event::Output(b".".into());
        let idle = end([rest(0.0, false), rest(0.1, false), rest(0.2, false), print()]);
        assert_eq!(idle, Some(End::Exceeded(Limit::Idle)));
        let watching = end([print(), rest(0.0, true), rest(0.0, true), print()]);
        assert_eq!(watching, Some(End::Exceeded(Limit::Watching)));
        assert_eq!(end([rest(0.0, false), rest(0.0, false), print(), rest(0.0, true)]), None);
        assert_eq!(end([rest(0.0, true), rest(2.0, true), rest(4.0, true), rest(4.0, true)]), None);
    }

    #[test]
    fn a_deadlock_takes_two_samples_with_no_wake_between() {
        let limits = Limits { asleep: Some(60.0), ..Limits::default() };
        let (answers, end) =
            play(limits, Reading::All, [asleep(Some(3)), asleep(Some(4)), asleep(Some(4))]);
        assert_eq!(answers, [Next::Wait, Next::Wait, Next::Kill]);
        assert_eq!(end, Some(End::Exceeded(Limit::Deadlock)));
    }

    #[test]
    fn output_that_never_closes_is_given_up() {
        let events = [Event::Exited(End::Exit(0)), asleep(None), asleep(None)];
        let played = play(Limits::default(), Reading::All, events);
        assert_eq!(played, (vec![Next::Wait, Next::Wait, Next::Done], Some(End::Exit(0))));
    }

    #[test]
    fn an_abandoned_launch_is_killed_and_has_no_result() {
        assert_eq!(
            play(Limits::default(), Reading::All, [Event::Abandoned]),
            (vec![Next::Kill], None)
        );
    }
}
