/** How all three systems know the app. The installers register the same name. */
export const APP_ID = 'app.afterimage.Afterimage';
