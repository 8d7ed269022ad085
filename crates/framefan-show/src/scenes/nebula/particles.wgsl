// Each particle is one triangle, placed from its number and the time alone.
// The sky is two units high, with y up and the origin in the middle.
struct Sky {
    size: vec2f,
    phase: f32,
    // The share of the particles that is drawn.
    detail: f32,
}

@group(0) @binding(0) var<uniform> sky: Sky;

struct Spark {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) light: vec3f,
}

const TAU = 6.2831853;
const CENTRE = vec2f(0.22, 0.24);

fn random(particle: u32, stream: u32) -> vec4f {
    var bits = vec4u(particle * 4u) + vec4u(0u, 1u, 2u, 3u) + stream * 0x9e3779b9u;
    bits = (bits ^ (bits >> vec4u(16u))) * 0x7feb352du;
    bits = (bits ^ (bits >> vec4u(15u))) * 0x846ca68bu;
    return (vec4f(vec4i(bits >> vec4u(8u))) + 0.5) / 16777216.0;
}

fn heading(angle: f32) -> vec2f {
    return vec2f(cos(angle), sin(angle));
}

fn turned(point: vec2f, by: vec2f) -> vec2f {
    return vec2f(point.x * by.x - point.y * by.y, dot(point, by.yx));
}

fn scatter(dice: vec2f) -> vec2f {
    return sqrt(-2.0 * log(dice.x)) * heading(TAU * dice.y);
}

// The angle of something that goes round `turns` times in the scene's loop.
fn spin(turns: f32) -> f32 {
    return TAU * fract(sky.phase * turns);
}

fn triangle(index: u32, centre: vec2f, radius: f32, light: vec3f) -> Spark {
    let corner = index % 3u;
    let offset = vec2f(select(f32(corner) * 3.4641 - 5.1962, 0.0, corner == 0u), select(-1.0, 2.0, corner == 0u));
    let point = centre + offset * radius;
    return Spark(vec4f(point.x * sky.size.y / sky.size.x, point.y, 0.0, 1.0), offset, light);
}

// A star narrower than a pixel would flicker as it moves, so it is widened and dimmed to match.
fn star(index: u32, centre: vec2f, radius: f32, light: vec3f) -> Spark {
    let drawn = max(radius, 2.9 / sky.size.y);
    return triangle(index, centre, drawn, light * (radius * radius) / (drawn * drawn * sky.detail));
}

@fragment
fn shine(spark: Spark) -> @location(0) vec4f {
    let falloff = max(1.0 - dot(spark.offset, spark.offset), 0.0);
    return vec4f(spark.light * falloff * falloff * falloff, 0.0);
}

fn on_arm(arm: u32, radius: f32) -> vec2f {
    // Two long arms, with two fainter ones between them.
    let start = f32(arm & 1u) * TAU / 2.0 + select(0.0, 1.45, arm % 6u >= 4u);
    return radius * heading(start - 2.7 * log(radius + 0.06) + spin(12.0));
}

fn seen_from_here(in_disc: vec2f) -> vec2f {
    let tilted = in_disc * vec2f(1.0, 0.47 + 0.04 * sin(spin(20.0)));
    return CENTRE + 1.22 * turned(tilted, vec2f(0.96, 0.28));
}

fn disc_colour(radius: f32) -> vec3f {
    let inner = mix(vec3f(1.0, 0.6, 0.28), vec3f(0.62, 0.36, 0.85), smoothstep(0.05, 0.33, radius));
    return mix(inner, vec3f(0.14, 0.42, 1.0), smoothstep(0.25, 0.62, radius));
}

@vertex
fn galaxy(@builtin(vertex_index) index: u32) -> Spark {
    let particle = index / 3u;
    let dice = random(particle, 1u);
    let look = random(particle, 2u);
    let in_knot = look.x < 0.1;
    // Knots of young stars share a place on an arm.
    let knot = random(particle % 150u, 3u);
    let along = select(dice.x, 0.15 + 0.8 * knot.x, in_knot);
    let radius = 0.05 + 0.95 * along * (0.45 + 0.55 * along);
    let spread = select((0.014 + 0.04 * radius) * (0.45 + 1.5 * dice.w * dice.w), 0.003 + 0.008 * knot.y, in_knot);
    let drift = scatter(vec2f(dice.y, dice.z + fract(sky.phase * (20.0 + floor(look.w * 40.0)))));
    var place = on_arm(select(particle, particle % 150u, in_knot), radius) + drift * spread;
    place += select(vec2f(0.0), turned(knot.zw - 0.5, heading(spin(12.0))) * 0.09 * radius, in_knot);
    var colour = select(disc_colour(radius), mix(vec3f(1.3, 0.2, 0.55), vec3f(0.4, 0.9, 1.4), step(0.55, knot.y)), in_knot);
    if look.x > 0.74 {
        place = drift * (0.03 + 0.3 * dice.x * dice.x);
        colour = disc_colour(length(place) * 0.7);
    }
    let rare = pow(look.y, 24.0);
    let light = mix(colour, vec3f(1.0), 0.5 * rare) * (0.13 + 0.3 * look.z + 2.2 * rare) * (1.15 - 0.8 * along * along);
    return star(index, seen_from_here(place), 0.003 + 0.0025 * rare, light);
}

fn on_band(along: f32, across: f32) -> vec2f {
    let reach = sky.size.x / sky.size.y + 0.6;
    return turned(vec2f((along * 2.0 - 1.0) * reach, across + 0.05 * sin(along * 9.0)), vec2f(0.87, -0.49)) - vec2f(0.55, -0.05);
}

@vertex
fn band(@builtin(vertex_index) index: u32) -> Spark {
    let dice = random(index / 3u, 4u);
    let look = random(index / 3u, 5u);
    let along = fract(dice.x + sky.phase * (1.0 + floor(look.w * 2.0)));
    let across = scatter(dice.yz).x * select(0.13, 0.95, look.x < 0.3);
    let dust_lane = smoothstep(0.0, 0.06, abs(across - 0.03 * sin(along * 37.0) - 0.015 * sin(along * 91.0)));
    let rare = pow(look.y, 90.0);
    let twinkle = 1.0 + 0.45 * sin(spin(300.0 + floor(dice.w * 400.0)) + look.z * 50.0);
    let colour = mix(vec3f(1.0, 0.72, 0.5), vec3f(0.5, 0.68, 1.0), look.z);
    let light = colour * (0.03 + 0.2 * look.y * look.y + 3.5 * rare) * twinkle * (0.2 + 0.8 * dust_lane);
    return star(index, on_band(along, across), 0.0027 + 0.003 * rare, light);
}

fn on_filament(strand: u32, along: f32) -> vec2f {
    let bundle = f32(strand % 3u);
    let twist = f32(strand / 3u) * 0.21;
    let x = (along * 2.0 - 1.0) * (sky.size.x / sky.size.y + 0.1);
    let sway = 0.2 * sin(x * 1.15 + bundle * 2.3 + spin(18.0)) + 0.07 * sin(x * 2.9 - spin(45.0) + twist + bundle);
    let fan = 0.035 * twist * sin(x * 1.7 + spin(30.0) + bundle * 4.0);
    return vec2f(x, sway + fan + (bundle - 1.0) * (0.47 - 0.1 * x) + 0.22);
}

fn filament_colour(strand: u32, along: f32) -> vec3f {
    let hue = 0.5 + 0.5 * sin(along * 5.0 + f32(strand % 3u) * 2.1 + spin(10.0));
    return mix(vec3f(0.03, 0.75, 0.8), vec3f(0.85, 0.12, 0.6), hue);
}

@vertex
fn filaments(@builtin(vertex_index) index: u32) -> Spark {
    let dice = random(index / 3u, 6u);
    let strand = index / 3u % 24u;
    // Golden-ratio steps fill a strand evenly, however many particles are drawn.
    let along = fract(f32(index / 72u) * 0.618034 + f32(strand) * 0.37 + sky.phase * (14.0 + f32(strand % 5u)));
    let pulse = pow(0.5 + 0.5 * sin(along * 8.0 + f32(strand % 3u) * 2.0 + f32(strand / 3u) * 0.3 - spin(70.0)), 3.0);
    let place = on_filament(strand, along) + scatter(dice.xy) * (0.0006 + 0.03 * pow(dice.z, 9.0));
    return star(index, place, 0.0042, filament_colour(strand, along) * (0.008 + 0.2 * pulse));
}

@vertex
fn glows(@builtin(vertex_index) index: u32) -> Spark {
    let glow = index / 3u;
    let dice = random(glow, 7u);
    let breath = 1.0 + 0.25 * sin(spin(60.0) + dice.w * TAU);
    if glow < 5u {
        let radius = 0.07 * pow(1.85, f32(glow));
        return triangle(index, CENTRE, radius, vec3f(1.0, 0.58, 0.3) * 0.009 / pow(radius, 2.05));
    }
    if glow < 205u {
        let radius = 0.1 + 0.85 * f32(glow) / 205.0;
        let light = disc_colour(radius) * (0.085 - 0.07 * radius) * (0.4 + dice.y) * breath;
        return triangle(index, seen_from_here(on_arm(glow, radius)), 0.08 + 0.1 * dice.x, light);
    }
    if glow < 275u {
        let light = mix(vec3f(0.25, 0.14, 0.75), vec3f(0.9, 0.3, 0.32), dice.z * dice.z) * 0.028 * breath;
        return triangle(index, on_band(f32(glow - 205u) / 70.0, (dice.y - 0.5) * 0.36), 0.16 + 0.3 * dice.x, light);
    }
    let along = f32(glow - 275u) / 45.0;
    return triangle(index, on_filament(glow % 3u, along), 0.25 + 0.35 * dice.x, filament_colour(glow, along) * 0.011 * breath);
}
