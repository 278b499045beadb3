use super::limit::*;
use crate::Rules;

pub(super) fn rules(rules: &Rules) -> Checked {
    numbers!(rules; buffer_ticks: Limit("1", "60"));
    under("round", || {
        numbers!(rules.round;
            countdown_ticks: SOME_TICKS,
            respawn_ticks: SOME_TICKS,
            invulnerable_ticks: TICKS,
            credit_ticks: LONG_TICKS,
            grace_ticks: LONG_TICKS,
            results_ticks: SOME_TICKS,
        );
        Ok(())
    })?;
    under("motion", || {
        numbers!(rules.motion;
            gravity: Limit("1", "200"),
            drift: ACCELERATION,
            skid: ACCELERATION,
            ledge: Limit("0", "2"),
            step: Limit("0", "2"),
            ring_out_depth: Limit("1", "100"),
        );
        Ok(())
    })?;
    under("aim", || {
        numbers!(rules.aim;
            turn_speed: Limit("1", "10800"),
            assist_range: DISTANCE,
            assist_angle: ANGLE,
        );
        Ok(())
    })?;
    under("dash", || {
        numbers!(rules.dash; ticks: SOME_TICKS, stamina: AMOUNT);
        let (ticks, dodging) = (rules.dash.ticks, rules.dash.invulnerable_ticks);
        require("invulnerable_ticks", dodging <= ticks, format_args!("the dash has only {ticks}"))
    })?;
    under("guard", || {
        numbers!(rules.guard;
            drain: AMOUNT,
            recovery: AMOUNT,
            cost_per_damage: RATE,
            leak: SHARE,
            break_ticks: SOME_TICKS,
        );
        Ok(())
    })?;
    under("grab", || {
        numbers!(rules.grab;
            hold_ticks: SOME_TICKS,
            throw_ticks: SOME_TICKS,
            clash_ticks: SOME_TICKS,
            clash_speed: SPEED,
        );
        Ok(())
    })?;
    under("heavy", || {
        numbers!(rules.heavy;
            charge_ticks: SOME_TICKS,
            hold_ticks: SOME_TICKS,
            full_power: Limit("1", "10"),
            mobility: SHARE,
        );
        Ok(())
    })?;
    under("meter", || {
        numbers!(rules.meter;
            full: Limit("1", "10000"),
            per_damage_dealt: RATE,
            per_damage_taken: RATE,
        );
        Ok(())
    })?;
    under("items", || {
        numbers!(rules.items;
            interval_ticks: LONG_TICKS,
            lifetime_ticks: SOME_LONG_TICKS,
            radius: SIZE,
            reach: SIZE,
            throw_speed: SPEED,
            throw_lift: SPEED,
            handling_ticks: SOME_TICKS,
        );
        Ok(())
    })
}
