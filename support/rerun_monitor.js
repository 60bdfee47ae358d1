// Tracks Streamlit's script runs through its WebSocket, so that a test can wait for the run that an
// action requested. The DOM alone does not suffice: "notRunning" holds both before and after a run.
protocol => {
  // Each count is the number of rerun requests that had been sent at the latest such event.
  const monitor = (window.rerunMonitor = {requestCount: 0, countAtStart: 0, countAtFinish: 0});

  // Maps each top-level field number of a protobuf message to its integer value or byte length.
  // BackMsg and ForwardMsg have only varint and length-delimited fields.
  function parseFields(bytes) {
    let offset = 0;
    function readVarint() {
      let value = 0;
      for (let scale = 1; ; scale *= 128) {
        const byte = bytes[offset++];
        value += (byte & 127) * scale;
        if (!(byte & 128)) return value;
      }
    }
    const fields = new Map();
    while (offset < bytes.length) {
      const tag = readVarint();
      const value = readVarint();
      fields.set(tag >> 3, value);
      const isLengthDelimited = (tag & 7) === 2;
      if (isLengthDelimited) offset += value;
    }
    return fields;
  }

  function handleMessage(event) {
    const fields = parseFields(new Uint8Array(event.data));
    if (fields.has(protocol.runStartedField)) {
      monitor.countAtStart = monitor.requestCount;
      monitor.countAtFinish = 0;
    } else if (fields.get(protocol.runFinishedField) === protocol.successStatus) {
      monitor.countAtFinish = monitor.countAtStart;
    }
  }

  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (bytes) {
    // Adding the same listener again has no effect.
    this.addEventListener("message", handleMessage);
    if (parseFields(bytes).has(protocol.rerunRequestField)) monitor.requestCount++;
    send.call(this, bytes);
  };

  // Streamlit shows a skeleton while an element's code loads, and an empty frame until it has
  // measured a chart's width.
  const PLACEHOLDERS = [
    "[data-stale=true]",
    "[data-testid=stSkeleton]",
    "[data-testid=stFullScreenFrame]:empty",
    "[data-testid=stPlotlyChart]:not(:has(.main-svg))",
  ].join();

  function isIdle(minRequestCount) {
    return (
      monitor.requestCount >= minRequestCount &&
      monitor.countAtFinish === monitor.requestCount &&
      document.querySelector("[data-test-script-state=notRunning]") !== null &&
      ![...document.querySelectorAll(PLACEHOLDERS)].some(element => element.checkVisibility())
    );
  }

  // React renders after the messages arrive, and Plotly after React. The state must therefore hold
  // over consecutive frames, each followed by an empty task queue.
  const MIN_IDLE_FRAMES = 3;
  monitor.waitUntilIdle = async minRequestCount => {
    for (let idleFrames = 0; idleFrames < MIN_IDLE_FRAMES; ) {
      await new Promise(requestAnimationFrame);
      await new Promise(resolve => requestIdleCallback(resolve));
      idleFrames = isIdle(minRequestCount) ? idleFrames + 1 : 0;
    }
    return true;
  };
}
