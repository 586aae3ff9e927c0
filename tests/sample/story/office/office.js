let typed = '';

const ask = async (path) => (await fetch(path, { method: 'POST' })).text();

/** Where a button leads, if that is not simply the page of its name. */
const ROUTES = {
  async code() {
    const code = await ask('/code');
    for (const place of document.querySelectorAll('output')) place.textContent = code;
    return code === 'gone' ? 'gone' : 'code';
  },
  confirm: () => ask(`/pay/${typed}`),
  bank: () => (document.querySelector('#approve[data-seen]') ? 'approve' : 'bank'),
};

function show(name) {
  for (const page of document.querySelectorAll('section')) page.hidden = page.id !== name;
  document.getElementById(name).dataset.seen = '';
}

for (const button of document.querySelectorAll('button')) {
  const [x, y] = button.dataset.at.split(',');
  const { go } = button.dataset;
  Object.assign(button.style, { left: `${x}px`, top: `${y}px` });
  button.addEventListener('click', async () => show((await ROUTES[go]?.()) ?? go));
}

addEventListener('keydown', ({ key }) => {
  if (document.getElementById('approve').hidden || !/^\d$/.test(key) || typed.length === 4) return;
  document.querySelectorAll('#approve li')[typed.length].textContent = key;
  typed += key;
});

show('home');
