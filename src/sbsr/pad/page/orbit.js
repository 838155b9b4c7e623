// A model that turns by itself until it is dragged or steered with the arrow keys.

import { prefersStillness, steer } from "./turning.js";

const VERTEX_SHADER = `#version 300 es
uniform mat3 camera;
uniform float zoom;
in vec3 position;
out vec3 seen;
void main() {
  seen = position * camera;
  gl_Position = vec4(seen.xy * zoom, -0.5 * seen.z, 1.0);
}`;

// The normal comes from the slope on screen, so that the winding of the faces does not matter.
const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 seen;
out vec4 colour;
void main() {
  vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
  float light = 0.25 * normal.z + 0.75 * max(dot(normal, normalize(vec3(-0.4, 0.65, 0.65))), 0.0);
  colour = vec4(mix(vec3(0.24, 0.29, 0.39), vec3(0.83, 0.87, 0.93), light), 1.0);
}`;

const [LEAST_ZOOM, WHOLE, MOST_ZOOM] = [0.4, 0.95, 12];

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
const unit = (a) => a.map((value) => value / Math.hypot(...a));

/** Rodrigues' rotation of `vector` about the unit `axis`. */
function rotate(vector, axis, angle) {
  const [cos, sin, across] = [Math.cos(angle), Math.sin(angle), cross(axis, vector)];
  return vector.map((value, i) => value * cos + across[i] * sin + axis[i] * dot(axis, vector) * (1 - cos));
}

export class Orbit {
  #gl;
  #program;
  #camera; // Right, up and towards the eye, in the model's coordinates.
  #pole;
  #upright;
  #zoom;
  #corners = 0;
  #spinning = false;
  #frame = 0;

  /** Throws if the browser has no WebGL 2. */
  constructor(canvas) {
    const gl = (this.#gl = canvas.getContext("webgl2"));
    if (!gl) throw new Error("This browser has no WebGL 2, so the model cannot be turned.");
    const program = (this.#program = gl.createProgram());
    for (const [kind, source] of [
      [gl.VERTEX_SHADER, VERTEX_SHADER],
      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.bindAttribLocation(program, 0, "position");
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.enable(gl.DEPTH_TEST);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    steer(canvas, this.#steer.bind(this), this.zoom.bind(this));
    new ResizeObserver(() => this.#redraw()).observe(canvas);
  }

  /** Show the answers of api/mesh and api/views. */
  show(buffer, { picture, upright }) {
    const gl = this.#gl;
    const [vertices, faces] = new Uint32Array(buffer, 0, 2);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(buffer, 8, 3 * vertices), gl.STATIC_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(buffer, 8 + 12 * vertices), gl.STATIC_DRAW);
    this.#corners = 3 * faces;
    this.#upright = upright;
    this.#look(picture);
    this.#spinning = !prefersStillness();
  }

  standUp() {
    this.#look(this.#upright);
  }

  /** Show the whole model, at rest in a view. */
  #look({ direction, up }) {
    const right = unit(cross(up, direction));
    this.#camera = [right, cross(unit(direction), right), unit(direction)];
    // Turn about whichever axis of the model is most nearly upright.
    const largest = Math.max(...up.map(Math.abs));
    this.#pole = unit(up.map((value) => (Math.abs(value) === largest ? value : 0)));
    this.#zoom = WHOLE;
    this.#spinning = false;
    this.#redraw();
  }

  zoom(factor) {
    this.#zoom = Math.max(LEAST_ZOOM, Math.min(MOST_ZOOM, this.#zoom * factor));
    this.#redraw();
  }

  stop() {
    this.#spinning = false;
  }

  #steer(across, down) {
    this.#spinning = false;
    this.#turn(across, down);
    this.#redraw();
  }

  #turn(across, down) {
    const turned = this.#camera.map((axis) => rotate(axis, this.#pole, -across));
    this.#camera = turned.map((axis) => unit(rotate(axis, turned[0], -down)));
  }

  #redraw(before) {
    this.#frame ||= requestAnimationFrame((now) => {
      this.#frame = 0;
      const gl = this.#gl;
      const pixels = Math.round(gl.canvas.clientWidth * devicePixelRatio);
      if (!pixels || !this.#camera) return;
      if (gl.canvas.width !== pixels || gl.canvas.height !== pixels) gl.canvas.width = gl.canvas.height = pixels;
      if (this.#spinning) this.#turn((now - (before ?? now)) / 2000, 0);
      gl.viewport(0, 0, pixels, pixels);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      gl.uniformMatrix3fv(gl.getUniformLocation(this.#program, "camera"), false, this.#camera.flat());
      gl.uniform1f(gl.getUniformLocation(this.#program, "zoom"), this.#zoom);
      gl.drawElements(gl.TRIANGLES, this.#corners, gl.UNSIGNED_INT, 0);
      if (this.#spinning) this.#redraw(now);
    });
  }
}
